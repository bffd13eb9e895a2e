// What wgpu-native and browsers have in common.

#include "runtime/webgpu/platform.hpp"

#include <algorithm>

namespace lanewise::webgpu {

void apply_limits(const WGPULimits& limits, std::size_t most_buffer_bytes, DeviceInfo& info) {
    // Kernels address a binding with 32-bit byte offsets, and need room beyond its end.
    constexpr std::uint64_t most_binding_bytes = std::uint64_t{1} << 31;
    info.max_buffer_bytes = std::min<std::size_t>(limits.maxBufferSize, most_buffer_bytes) / 256 * 256;
    info.max_view_bytes = std::min(limits.maxStorageBufferBindingSize, most_binding_bytes) / 256 * 256;
    info.max_view_bytes = std::min(info.max_view_bytes, info.max_buffer_bytes);
    info.max_group_size =
        std::min({limits.maxComputeInvocationsPerWorkgroup, limits.maxComputeWorkgroupSizeX, detail::max_group_size});
    info.max_shared_bytes = limits.maxComputeWorkgroupStorageSize;
}

void begin_catching_errors(WGPUDevice device) {
    // wgpu-native aborts on the filter for internal errors, and files them under validation.
    api().DevicePushErrorScope(device, WGPUErrorFilter_Validation);
    api().DevicePushErrorScope(device, WGPUErrorFilter_OutOfMemory);
}

Owned<WGPUComputePipeline> create_pipeline(WGPUDevice device, WGPUPipelineLayout layout, WGPUShaderModule module,
                                           const std::string& entry_point) {
    const WGPUComputePipelineDescriptor descriptor{
        .layout = layout, .compute = {.module = module, .entryPoint = optional_string(entry_point)}};
    return Owned<WGPUComputePipeline>(api().DeviceCreateComputePipeline(device, &descriptor));
}

}  // namespace lanewise::webgpu
