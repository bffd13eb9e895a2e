#include <lanewise/raw/cuda.hpp>

#include "runtime/cuda/queue.hpp"
#include "runtime/cuda/raw/device_context.hpp"
#include "runtime/exposed_streams.hpp"
#include "runtime/internals.hpp"
#include "runtime/stream_state.hpp"

#include <charconv>

namespace lanewise::cuda {
namespace {

// CUstream's special values.
constexpr std::uintptr_t legacy_stream = 1;
constexpr std::uintptr_t per_thread_stream = 2;

class AdoptedMemory final : public detail::Memory {
public:
    AdoptedMemory(Address address, std::function<void()> release)
        : Memory(detail::Place::device, address), release_(std::move(release)) {}
    ~AdoptedMemory() override {
        if (release_) release_();
    }

private:
    std::function<void()> release_;
};

int ordinal_of(const DeviceInfo& device) {
    const std::string_view digits = std::string_view(device.name).substr(device.name.find(':') + 1);
    int ordinal = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), ordinal);
    return ordinal;
}

/// The driver knows the bounds of the whole allocation, of which a pool may have given out only a part.
Result<void> check_range(const Context& context, int ordinal, Address first, std::size_t bytes) {
    unsigned type = 0;
    unsigned is_managed = 0;
    int owner = 0;
    Address start = 0;
    std::size_t size = 0;
    PointerAttribute attributes[] = {PointerAttribute::memory_type, PointerAttribute::is_managed,
                                     PointerAttribute::device_ordinal, PointerAttribute::range_start,
                                     PointerAttribute::range_size};
    void* values[] = {&type, &is_managed, &owner, &start, &size};
    LW_TRY(context.check(context.enter().cuPointerGetAttributes(std::size(attributes), attributes, values, first),
                         "look up a pointer"));
    if (type != memory_type_device && is_managed == 0) {
        return failure(ErrorKind::invalid_argument,
                       "adopt_cuda_memory: {:#x} is not in a GPU's memory; use Device::upload for the host's", first);
    }
    if (owner != ordinal && is_managed == 0) {
        return failure(ErrorKind::invalid_argument, "adopt_cuda_memory: {:#x} belongs to cuda:{}, not to {}", first,
                       owner, context.name);
    }
    if (const std::size_t left = start + size - first; size != 0 && bytes > left) {
        return failure(ErrorKind::invalid_argument,
                       "adopt_cuda_memory: {} bytes were given, but the allocation ends {} bytes after the pointer",
                       bytes, left);
    }
    return {};
}

Result<CUstream_st*> expose(detail::StreamState& stream, std::function<void()> release) {
    StreamHandle handle = nullptr;
    LW_TRY(stream.enqueue(
        [&](detail::Queue& queue) {
            handle = static_cast<Queue&>(queue).expose();
            if (release) static_cast<Queue&>(queue).at_end(std::move(release));
            return Result<void>();
        },
        [](std::uint64_t) {}));
    expose_stream(stream, handle);
    return reinterpret_cast<CUstream_st*>(handle);
}

Result<detail::Shared<detail::StreamState>> borrow(detail::DeviceState& device, Context& context, StreamHandle handle) {
    ContextHandle owner = nullptr;
    LW_TRY(context.check(context.enter().cuStreamGetCtx(handle, &owner), "look up a stream"));
    if (owner != context.handle()) {
        return failure(ErrorKind::invalid_argument,
                       "adopt_cuda_stream: the stream belongs to another device or context than the primary one of {}",
                       context.name);
    }
    return detail::make_counted<detail::StreamState>(device, LW_TRY(Queue::borrow(context, handle)));
}

}  // namespace
}  // namespace lanewise::cuda

namespace lanewise {

Result<raw::CudaDevice> raw::cuda_handle(const Device& device) {
    const cuda::Context& context = *LW_TRY(cuda::context_for(detail::Internals::of(device), "cuda_handle"));
    std::ignore = context.enter();
    return CudaDevice{cuda::ordinal_of(device.info()), reinterpret_cast<CUctx_st*>(context.handle())};
}

Result<CUstream_st*> raw::cuda_handle(const Stream& stream) {
    detail::StreamState& state = *LW_TRY(detail::Internals::of(stream));
    std::ignore = LW_TRY(cuda::context_for(state.device, "cuda_handle"));
    LW_TRY(state.ready_for("cuda_handle"));
    return cuda::expose(state, {});
}

Result<void*> detail::cuda_address(Region region) {
    if (region.allocation == nullptr) return empty_buffer("cuda_handle: the buffer");
    std::ignore = LW_TRY(cuda::context_for(region.allocation->device, "cuda_handle"));
    LW_TRY(region.allocation->withdraw_from_pool());
    region.allocation->exposed = true;
    return reinterpret_cast<void*>(start_of(region).address());
}

Result<detail::OwnedRegion> detail::adopt_cuda_bytes(const Device& device, void* first, std::size_t count,
                                                     std::size_t element_bytes, std::size_t alignment,
                                                     std::function<void()> release) {
    DeviceState& state = Internals::of(device);
    const cuda::Context& context = *LW_TRY(cuda::context_for(state, "adopt_cuda_memory"));
    const auto address = reinterpret_cast<cuda::Address>(first);
    std::size_t bytes = 0;
    if (__builtin_mul_overflow(count, element_bytes, &bytes)) {
        return failure(ErrorKind::invalid_argument,
                       "adopt_cuda_memory: {} elements of {} bytes are more than an address can count", count,
                       element_bytes);
    }
    if (address % alignment != 0) {
        return failure(ErrorKind::invalid_argument, "adopt_cuda_memory: {:#x} is not aligned to its element's {} bytes",
                       address, alignment);
    }
    // An empty tensor's pointer is often null.
    if (bytes > 0) LW_TRY(state.watch(cuda::check_range(context, cuda::ordinal_of(state.info()), address, bytes)));
    state.dropped().sweep();
    const auto allocation =
        make_counted<Allocation>(state, std::make_unique<cuda::AdoptedMemory>(address, std::move(release)), bytes);
    allocation->exposed = true;
    return OwnedRegion({allocation.get(), 0, bytes});
}

Result<Stream> raw::adopt_cuda_stream(const Device& device, CUstream_st* stream, std::function<void()> release) {
    detail::DeviceState& state = detail::Internals::of(device);
    cuda::Context& context = *LW_TRY(cuda::context_for(state, "adopt_cuda_stream"));
    const auto number = reinterpret_cast<std::uintptr_t>(stream);
    if (number == cuda::per_thread_stream) {
        return failure(
            ErrorKind::unsupported,
            "adopt_cuda_stream: cudaStreamPerThread is another stream on each thread, and any thread may use "
            "a Stream; create a stream and adopt that");
    }
    const auto handle = reinterpret_cast<cuda::StreamHandle>(number == cuda::legacy_stream ? nullptr : stream);
    detail::Shared<detail::StreamState> adopted = find_exposed_stream(state, handle);
    if (!adopted) adopted = LW_TRY(state.watch(cuda::borrow(state, context, handle)));
    std::ignore = LW_TRY(cuda::expose(*adopted, std::move(release)));
    return detail::Internals::stream_over(std::move(adopted));
}

}  // namespace lanewise
