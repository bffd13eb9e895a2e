// A module is held as an allocation that each of its launches reads. So it outlives its queued work and its recordings
// by the rules that buffers follow.

#include <lanewise/cuda.hpp>

#include "formats/system_failure.hpp"
#include "runtime/cuda/raw/device_context.hpp"
#include "runtime/cuda/raw/function.hpp"
#include "runtime/host/system.hpp"
#include "runtime/internals.hpp"
#include "runtime/stream_state.hpp"

#include <charconv>
#include <cstdio>
#include <map>

namespace lanewise::cuda {
namespace {

class LoadedModule final : public detail::Memory {
public:
    LoadedModule(Context& context, OwnedModule module, Code code, std::string name)
        : Memory(detail::Place::device, 0),
          code(std::move(code)),
          name(std::move(name)),
          context_(context),
          module_(std::move(module)) {}

    Result<const detail::CudaFunction*> function(const Entry& entry) {
        const std::scoped_lock lock(mutex_);
        std::unique_ptr<detail::CudaFunction>& function = functions_[&entry];
        if (!function) function = LW_TRY(detail::CudaFunction::find(context_, module_.get(), entry));
        return function.get();
    }

    const Code code;
    const std::string name;

private:
    Context& context_;
    OwnedModule module_;
    std::mutex mutex_;
    std::map<const Entry*, std::unique_ptr<detail::CudaFunction>> functions_;
};

LoadedModule& module_in(const detail::Allocation& allocation) { return static_cast<LoadedModule&>(*allocation.memory); }

/// The number that follows `prefix` in `words`, or 0.
std::uint32_t number_after(std::string_view prefix, std::string_view words) {
    const std::size_t start = words.find(prefix);
    std::uint32_t number = 0;
    if (start != std::string_view::npos)
        std::from_chars(words.data() + start + prefix.size(), words.data() + words.size(), number);
    return number;
}

bool runs_on(const Code& code, std::uint32_t capability) {
    const std::uint32_t level = number_after("_", code.architecture);
    if (code.architecture.ends_with('a')) return level == capability;
    const bool keeps_to_its_family = code.ptx_version == 0 || code.architecture.ends_with('f');
    return level <= capability && (!keeps_to_its_family || level / 10 == capability / 10);
}

/// Adds what the driver's error leaves out.
Error explain(const Error& error, const Code& code, const std::string& name, const DeviceInfo& device) {
    if (error.kind() != ErrorKind::driver) return error;
    if (!runs_on(code, device.compute_capability)) {
        return {ErrorKind::unsupported,
                text("{}: is built for {}, and {} ({}) is sm_{}; build it for that. {}", name, code.architecture,
                     device.name, device.model, device.compute_capability, error.message())};
    }
    const std::uint32_t line = number_after("ptx input, line ", error.message());
    if (line == 0) return error;
    return {error.kind(), text("{}:{}: {}", name, line, error.message()), SourceLocation{name, line}};
}

/// Stops just past the limit, so that an endless file is refused too.
Result<std::string> read_code_file(const std::string& path) {
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(host::open_to_read(path), std::fclose);
    if (!file) return formats::system_failure(path, "open it", errno);
    std::string bytes;
    char piece[16 << 10];
    while (bytes.size() <= most_code_bytes && std::feof(file.get()) == 0) {
        bytes.append(piece, std::fread(piece, 1, sizeof piece, file.get()));
        if (std::ferror(file.get()) != 0) return formats::system_failure(path, "read it", errno);
    }
    return bytes;
}

}  // namespace

Result<Module> Module::load(const Device& device, std::string_view code, const std::string& name) {
    detail::DeviceState& state = detail::Internals::of(device);
    Context& context = *LW_TRY(context_for(state, name));
    Code read = LW_TRY(detail::catch_out_of_memory(code.size(), [&] { return read_code(code, name); }));
    Result<OwnedModule> module = state.watch(load_module(context, read.image.c_str(), read.ptx_version, name,
                                                         "PTX from a toolkit that is no newer than it"));
    if (!module) return std::unexpected(explain(module.error(), read, name, state.info()));
    auto loaded = std::make_unique<LoadedModule>(context, std::move(*module), std::move(read), name);
    return Module(detail::make_counted<detail::Allocation>(state, std::move(loaded), 0));
}

Result<Module> Module::load(const Device& device, std::span<const std::byte> code, const std::string& name) {
    return load(device, std::string_view(reinterpret_cast<const char*>(code.data()), code.size()), name);
}

Result<Module> Module::load_file(const Device& device, const std::string& path) {
    std::ignore = LW_TRY(context_for(detail::Internals::of(device), path));
    return load(device, LW_TRY(detail::catch_out_of_memory(most_code_bytes, [&] { return read_code_file(path); })),
                path);
}

std::vector<std::string> Module::names() const {
    std::vector<std::string> symbols;
    if (!module_) return symbols;
    for (const Entry& entry : module_in(*module_).code.entries) symbols.push_back(entry.symbol);
    return symbols;
}

Result<Function> Module::function(std::string_view name) const {
    if (!module_)
        return failure(ErrorKind::invalid_argument, "function: the module is empty; get one from Module::load");
    LW_TRY(module_->device.usable());
    LoadedModule& loaded = module_in(*module_);
    const Entry& entry = *LW_TRY(find_entry(loaded.code, name, loaded.name));
    if (!entry.refusal.empty()) {
        return failure(ErrorKind::unsupported, "{}: kernel {} cannot be launched: {}", loaded.name, name,
                       entry.refusal);
    }
    return Function(module_, *LW_TRY(module_->device.watch(loaded.function(entry))));
}

Result<void> Function::submit(const Stream& stream, const Shape& shape,
                              std::span<const detail::CudaArgument> arguments) const {
    if (!module_) {
        return failure(ErrorKind::invalid_argument, "launch: the function is empty; get one from Module::function");
    }
    return function_->submit(*LW_TRY(detail::Internals::of(stream)), *module_, shape, arguments);
}

}  // namespace lanewise::cuda
