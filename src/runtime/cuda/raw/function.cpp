#include "runtime/cuda/raw/function.hpp"

#include "message/message.hpp"
#include "runtime/cuda/raw/signature.hpp"
#include "runtime/stream_state.hpp"

#include <algorithm>
#include <cstring>

namespace lanewise::detail {
namespace {

constexpr cuda::Dim3 largest_grid{0x7FFF'FFFF, 65'535, 65'535};
constexpr cuda::Dim3 largest_block{1024, 1024, 64};
/// A kernel must ask for more than this.
constexpr std::size_t default_shared_bytes = 48 << 10;
constexpr std::size_t parameter_alignment = 8;

/// An array that is on the stack unless it is long, so that a usual launch allocates nothing.
template <class T, std::size_t Usual>
class ShortArray {
public:
    explicit ShortArray(std::size_t count) : spilled_(count > Usual ? count : 0) {}
    T* data() { return spilled_.empty() ? reinterpret_cast<T*>(usual_) : spilled_.data(); }

private:
    alignas(parameter_alignment) std::byte usual_[Usual * sizeof(T)];
    std::vector<T> spilled_;
};

std::string to_text(cuda::Dim3 size) { return text("{} by {} by {}", size.x, size.y, size.z); }
bool fits_in(cuda::Dim3 size, cuda::Dim3 limit) { return size.x <= limit.x && size.y <= limit.y && size.z <= limit.z; }
bool is_empty(cuda::Dim3 size) { return size.x == 0 || size.y == 0 || size.z == 0; }

}  // namespace

CudaFunction::CudaFunction(cuda::Context& context, const cuda::Entry& entry)
    : context_(context), entry_(entry), name_(readable_name(entry)) {
    label = name_;
    for (const cuda::Parameter& parameter : entry.parameters) {
        offsets_.push_back(argument_bytes_);
        argument_bytes_ += (parameter.bytes + parameter_alignment - 1) / parameter_alignment * parameter_alignment;
    }
}

Result<std::unique_ptr<CudaFunction>> CudaFunction::find(cuda::Context& context, cuda::ModuleHandle module,
                                                         const cuda::Entry& entry) {
    std::unique_ptr<CudaFunction> function(new CudaFunction(context, entry));
    const std::string action = text("load kernel {}", function->name_);
    // A driver that loads lazily does its work here.
    const std::shared_lock lock(context.capture_mutex);
    const cuda::Api& api = context.enter();
    LW_TRY(context.check(api.cuModuleGetFunction(&function->handle_, module, entry.symbol.c_str()), action));
    const auto attribute = [&](cuda::FunctionAttribute which) -> Result<std::uint32_t> {
        int value = 0;
        LW_TRY(context.check(api.cuFuncGetAttribute(&value, which, function->handle_), action));
        return static_cast<std::uint32_t>(value);
    };
    function->most_threads_ = LW_TRY(attribute(cuda::FunctionAttribute::max_threads_per_block));
    function->static_shared_bytes_ = LW_TRY(attribute(cuda::FunctionAttribute::shared_size_bytes));
    function->allowed_shared_bytes_ =
        default_shared_bytes - std::min(function->static_shared_bytes_, default_shared_bytes);
    return function;
}

Result<void> CudaFunction::check_shape(const cuda::Shape& shape) const {
    const cuda::Dim3 block = shape.block;
    if (!fits_in(shape.grid, largest_grid)) {
        return failure(ErrorKind::invalid_argument, "launch: kernel {} has a grid of {}, and CUDA allows {} at most",
                       name_, to_text(shape.grid), to_text(largest_grid));
    }
    if (const auto& required = entry_.required_block;
        required && !(fits_in(block, *required) && fits_in(*required, block))) {
        return failure(ErrorKind::invalid_argument, "launch: kernel {} needs blocks of {}, not {}", name_,
                       to_text(*required), to_text(block));
    }
    if (is_empty(block) || !fits_in(block, largest_block) || block.x * block.y * block.z > most_threads_) {
        return failure(ErrorKind::invalid_argument,
                       "launch: kernel {} has blocks of {}, and can have 1 to {} threads in one, {} at most along z",
                       name_, to_text(block), most_threads_, largest_block.z);
    }
    return {};
}

Result<void> CudaFunction::allow_shared_memory(const DeviceInfo& device, std::size_t bytes) const {
    if (bytes <= allowed_shared_bytes_.load(std::memory_order_acquire)) return {};
    if (bytes > device.max_shared_bytes || static_shared_bytes_ + bytes > device.max_shared_bytes) {
        return failure(ErrorKind::unsupported,
                       "launch: kernel {} asks for {} bytes of shared memory beside its own {}, and {} gives a block "
                       "{} at most",
                       name_, bytes, static_shared_bytes_, device.name, device.max_shared_bytes);
    }
    const std::scoped_lock lock(allowing_);
    if (bytes <= allowed_shared_bytes_) return {};
    const cuda::Status status = context_.enter().cuFuncSetAttribute(
        handle_, cuda::FunctionAttribute::max_dynamic_shared_size_bytes, static_cast<int>(bytes));
    LW_TRY(context_.check(status, text("give kernel {} its shared memory", name_)));
    allowed_shared_bytes_ = bytes;
    return {};
}

Result<std::uint64_t> CudaFunction::address_for(const DeviceState& device, std::size_t position, Region buffer) const {
    const auto subject = [&] { return text("launch: argument {} of kernel {}", position + 1, name_); };
    if (!device.owns(buffer)) return device.not_owned(buffer, subject());
    const std::uint64_t address = start_of(buffer).address();
    const std::uint32_t alignment = entry_.parameters[position].pointee_alignment;
    if ((address & (alignment - 1)) == 0) return address;
    return failure(ErrorKind::invalid_argument, "{} must start at a multiple of {} bytes, and this slice does not",
                   subject(), alignment);
}

Result<void> CudaFunction::submit(StreamState& stream, Allocation& module, const cuda::Shape& shape,
                                  std::span<const CudaArgument> arguments) const {
    DeviceState& device = module.device;
    LW_TRY(device.usable());
    if (&stream.device != &device) {
        return failure(ErrorKind::invalid_argument, "launch: kernel {} was loaded on {}, and the stream is on {}",
                       name_, device.info().name, stream.device.info().name);
    }
    LW_TRY(check_arguments(entry_, name_, arguments));
    LW_TRY(check_shape(shape));
    LW_TRY(device.watch(allow_shared_memory(device.info(), shape.shared_bytes)));

    ShortArray<std::byte, 512> block(argument_bytes_);
    std::memcpy(block.data(), &shape, sizeof shape);
    ShortArray<ViewBinding, 16> views(arguments.size() + 1);
    std::size_t view_count = 0;
    views.data()[view_count++] = {.region = {&module}, .access = Access::read};
    for (std::size_t position = 0; position < arguments.size(); ++position) {
        const CudaArgument& argument = arguments[position];
        std::byte* field = block.data() + offsets_[position];
        if (argument.value != nullptr) {
            std::memcpy(field, argument.value, argument.bytes);
            continue;
        }
        const std::uint64_t address = LW_TRY(address_for(device, position, argument.buffer));
        std::memcpy(field, &address, sizeof address);
        // PTX does not tell which pointers a kernel writes through.
        views.data()[view_count++] = {.region = argument.buffer, .access = Access::write};
    }
    if (is_empty(shape.grid)) return {};
    return stream.launch({.program = this,
                          .count = 1,
                          .arguments = {block.data(), argument_bytes_},
                          .views = {views.data(), view_count}});
}

Result<void> CudaFunction::issue(const cuda::Context& context, cuda::StreamHandle stream, const KernelCall& call,
                                 bool /*may_overlap*/) const {
    cuda::Shape shape;
    std::memcpy(&shape, call.arguments.data(), sizeof shape);
    ShortArray<void*, 32> parameters(offsets_.size());
    std::ranges::transform(offsets_, parameters.data(),
                           [&](std::size_t offset) { return const_cast<std::byte*>(call.arguments.data() + offset); });
    const cuda::Status status = context.launch_on(stream, [&](const cuda::Api& api) {
        return api.cuLaunchKernel(handle_, shape.grid.x, shape.grid.y, shape.grid.z, shape.block.x, shape.block.y,
                                  shape.block.z, shape.shared_bytes, stream,
                                  offsets_.empty() ? nullptr : parameters.data(), nullptr);
    });
    if (status == cuda::Status::success) return {};
    return std::unexpected(context.error(status, text("launch kernel {}", name_)));
}

}  // namespace lanewise::detail
