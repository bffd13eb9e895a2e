#pragma once
// What lies behind the handles of <lanewise/wgsl.hpp>.

#include "runtime/device_state.hpp"
#include "runtime/webgpu/gpu.hpp"

#include <lanewise/wgsl.hpp>

namespace lanewise::detail {

struct WgslKernel {
    DeviceState& device;
    std::shared_ptr<const webgpu::Pipeline> pipeline;
};

struct WgslInternals {
    static Result<const WgslKernel*> of(const wgsl::Kernel& kernel);
    /// Adds the binding at `index` to the invocation, and its buffer to `views`.
    static Result<void> add(const WgslKernel& kernel, const wgsl::Binding& binding, std::uint32_t index,
                            webgpu::Invocation& invocation, std::vector<ViewBinding>& views);
};

/// An error that starts with `operation` where the device is lost, or is not a `webgpu` one.
Result<webgpu::Gpu*> gpu_for(DeviceState& device, std::string_view operation);

}  // namespace lanewise::detail
