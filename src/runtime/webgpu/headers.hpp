#pragma once
// webgpu.h, with today's names for what Emscripten's older one spells otherwise. Calls that differ are in platform.hpp.

#include <string>

#if defined(__EMSCRIPTEN__)

#include <webgpu/webgpu.h>

using WGPUTexelCopyTextureInfo = WGPUImageCopyTexture;
using WGPUTexelCopyBufferInfo = WGPUImageCopyBuffer;
using WGPUTexelCopyBufferLayout = WGPUTextureDataLayout;
inline constexpr WGPUBool WGPUOptionalBool_False = 0, WGPUOptionalBool_True = 1;
inline constexpr auto WGPUSurfaceGetCurrentTextureStatus_Error = WGPUSurfaceGetCurrentTextureStatus_DeviceLost;
inline constexpr auto& wgpuTextureAddRef = wgpuTextureReference;

namespace lanewise::webgpu {
inline const char* optional_string(const std::string& string) { return string.empty() ? nullptr : string.c_str(); }
}  // namespace lanewise::webgpu

#else

#include <webgpu.h>
#include <wgpu.h>

namespace lanewise::webgpu {
/// Empty is absent.
inline WGPUStringView optional_string(const std::string& string) {
    return string.empty() ? WGPUStringView{nullptr, WGPU_STRLEN} : WGPUStringView{string.data(), string.size()};
}
}  // namespace lanewise::webgpu

#endif

namespace lanewise::webgpu {
/// Flags. The older header's WGPUBufferUsage holds only one.
using BufferUsage = decltype(WGPUBufferDescriptor::usage);
}  // namespace lanewise::webgpu
