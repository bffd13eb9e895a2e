#include "runtime/webgpu/wgsl_kernel.hpp"

#include "message/message.hpp"
#include "runtime/internals.hpp"
#include "runtime/recording_state.hpp"
#include "runtime/stream_state.hpp"
#include "runtime/webgpu/memory.hpp"
#include "runtime/webgpu/wgsl_source.hpp"

#include <algorithm>

namespace lanewise::webgpu {
namespace {

/// A dispatch of WGSL is described in full before it is queued.
class ReadyProgram final : public Program {
public:
    [[nodiscard]] Result<Invocation> invoke(const detail::KernelCall& /*call*/) const override { return invocation; }

    Invocation invocation;
};

Result<Pipeline> compile_source(Context& context, std::string_view source, const wgsl::CompileOptions& options) {
    Pipeline pipeline{.name = options.name};
    LW_TRY(compile_wgsl(context, {source, options.name, {options.entry_point}}, [&](WGPUShaderModule module) {
        pipeline.id = context.next_id();
        pipeline.handle = create_pipeline(context.device(), nullptr, module, options.entry_point);
    }));
    return pipeline;
}

Result<void> check_grid(const Context& context, const std::string& name, wgsl::Grid grid) {
    const std::uint32_t longest = context.adapter.limits.maxComputeWorkgroupsPerDimension;
    if (std::max({grid.x, grid.y, grid.z}) <= longest) return {};
    return failure(ErrorKind::invalid_argument,
                   "dispatch: kernel {} has a grid of {} by {} by {}, and {} allows {} along an axis; use more axes",
                   name, grid.x, grid.y, grid.z, context.info().name, longest);
}

}  // namespace
}  // namespace lanewise::webgpu

namespace lanewise::detail {

Result<webgpu::Gpu*> gpu_for(DeviceState& device, std::string_view operation) {
    LW_TRY(device.usable());
    if (device.info().kind == DeviceKind::webgpu) return &webgpu::gpu_of(device.backend());
    return failure(ErrorKind::unsupported, "{}: {} is not a WebGPU device; use Device::open(\"webgpu\")", operation,
                   device.info().name);
}

Result<const WgslKernel*> WgslInternals::of(const wgsl::Kernel& kernel) {
    if (kernel.state_) return kernel.state_.get();
    return failure(ErrorKind::invalid_argument, "the kernel is empty; get one from wgsl::Kernel::compile");
}

Result<void> WgslInternals::add(const WgslKernel& kernel, const wgsl::Binding& binding, std::uint32_t index,
                                webgpu::Invocation& invocation, std::vector<ViewBinding>& views) {
    webgpu::BindingEntry& entry = invocation.entries.emplace_back(binding.group_, binding.binding_.value_or(index));
    const auto subject = [&] {
        return text("dispatch: @group({}) @binding({}) of kernel {}", entry.group, entry.binding,
                    kernel.pipeline->name);
    };
    if (!binding.value_.empty()) {
        std::vector<std::byte>& uniforms = invocation.uniforms;
        entry.source = webgpu::BindingEntry::Source::uniforms;
        entry.offset = uniforms.size();
        entry.bytes = host::round_up(binding.value_.size(), 4);
        uniforms.insert(uniforms.end(), binding.value_.begin(), binding.value_.end());
        uniforms.resize(host::round_up(uniforms.size(), webgpu::binding_alignment));
        if (uniforms.size() <= webgpu::Timeline::most_staged_bytes) return {};
        return failure(ErrorKind::invalid_argument,
                       "{} brings its uniform values to {} bytes, of {} at most; use a buffer", subject(),
                       uniforms.size(), webgpu::Timeline::most_staged_bytes);
    }
    const Region region = binding.memory_.region();
    if (!kernel.device.owns(region)) return kernel.device.not_owned(region, subject());
    if (region.bytes == 0) {
        return failure(ErrorKind::invalid_argument, "{} has no elements, and WebGPU binds one at least", subject());
    }
    entry.buffer = webgpu::position_of(start_of(region)).buffer;
    entry.offset = region.offset;
    // A binding is of whole words, and a buffer has padding for its last.
    entry.bytes = region.offset + region.bytes == entry.buffer->bytes ? host::round_up(region.bytes, 4) : region.bytes;
    // WebGPU does not tell which bindings a shader writes.
    views.push_back({.region = region, .access = Access::write});
    return {};
}

}  // namespace lanewise::detail

namespace lanewise::wgsl {

Result<Kernel> Kernel::compile(const Device& device, std::string_view source, const CompileOptions& options) {
    detail::DeviceState& state = detail::Internals::of(device);
    webgpu::Gpu* gpu = LW_TRY(detail::gpu_for(state, "compile"));
    webgpu::Pipeline pipeline = LW_TRY(state.watch(webgpu::compile_source(gpu->context, source, options)));
    return Kernel(std::make_shared<detail::WgslKernel>(state, std::make_shared<webgpu::Pipeline>(std::move(pipeline))));
}

Result<void> Kernel::dispatch(const Stream& stream, Grid grid, const std::vector<Binding>& bindings) const {
    const detail::WgslKernel& kernel = *LW_TRY(detail::WgslInternals::of(*this));
    detail::StreamState& queue = *LW_TRY(detail::Internals::of(stream));
    if (&queue.device != &kernel.device) {
        return failure(ErrorKind::invalid_argument, "dispatch: kernel {} was compiled for {}, and the stream is on {}",
                       kernel.pipeline->name, kernel.device.info().name, queue.device.info().name);
    }
    const webgpu::Gpu* gpu = LW_TRY(detail::gpu_for(kernel.device, "dispatch"));
    LW_TRY(webgpu::check_grid(gpu->context, kernel.pipeline->name, grid));

    const auto program = std::make_shared<webgpu::ReadyProgram>();
    program->invocation = {.pipeline = kernel.pipeline, .grid = grid};
    program->label = kernel.pipeline->name;
    std::vector<detail::ViewBinding> views;
    for (std::uint32_t index = 0; index < bindings.size(); ++index) {
        LW_TRY(detail::WgslInternals::add(kernel, bindings[index], index, program->invocation, views));
    }
    if (detail::Recorder* recorder = queue.recorder()) recorder->hold(program);
    return queue.launch({program.get(), 1, std::as_bytes(std::span(&grid, 1)), views});
}

}  // namespace lanewise::wgsl
