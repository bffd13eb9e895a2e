#include <lanewise/raw/webgpu.hpp>

#include "runtime/internals.hpp"
#include "runtime/stream_state.hpp"
#include "runtime/webgpu/memory.hpp"
#include "runtime/webgpu/wgsl_kernel.hpp"

namespace lanewise {

Result<raw::WebGpuBuffer> detail::webgpu_buffer(Region region) {
    if (region.allocation == nullptr) return empty_buffer("webgpu_handle: the buffer");
    std::ignore = LW_TRY(gpu_for(region.allocation->device, "webgpu_handle"));
    LW_TRY(region.allocation->withdraw_from_pool());
    return raw::WebGpuBuffer{webgpu::position_of(start_of(region)).buffer->handle.get(), region.offset, region.bytes};
}

Result<raw::WebGpuDevice> raw::webgpu_handle(const Device& device) {
    const webgpu::Context& context = LW_TRY(gpu_for(detail::Internals::of(device), "webgpu_handle"))->context;
    return WebGpuDevice{context.adapter.instance, context.adapter.handle, context.device(), context.queue()};
}

Result<WGPUQueue> raw::webgpu_handle(const Stream& stream) {
    detail::StreamState& state = *LW_TRY(detail::Internals::of(stream));
    LW_TRY(state.ready_for("webgpu_handle"));
    webgpu::Gpu& gpu = *LW_TRY(gpu_for(state.device, "webgpu_handle"));
    const webgpu::Lock lock = gpu.context.lock();
    LW_TRY(state.device.watch(gpu.timeline.submit()));
    return gpu.context.queue();
}

Result<WGPUComputePipeline> raw::webgpu_handle(const wgsl::Kernel& kernel) {
    return LW_TRY(detail::WgslInternals::of(kernel))->pipeline->handle.get();
}

}  // namespace lanewise
