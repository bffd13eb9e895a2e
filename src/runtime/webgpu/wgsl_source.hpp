#pragma once
// WGSL that a user wrote, on its way to a pipeline.

#include "runtime/webgpu/context.hpp"

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace lanewise::webgpu {

struct WgslSource {
    std::string_view code;
    std::string name;                           ///< For messages, and as the file in an error's location.
    std::vector<std::string_view> identifiers;  ///< Those that `use` gives WebGPU: entry points and constants.
};

/// Calls `use` with the module and the context's lock. An error in either has the source's name, line and column.
Result<void> compile_wgsl(Context& context, const WgslSource& source, const std::function<void(WGPUShaderModule)>& use);

}  // namespace lanewise::webgpu
