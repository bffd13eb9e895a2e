#pragma once
// The functions of WebGPU. They are found at run time, or linked where LANEWISE_LINKS_WGPU is defined.

#include "runtime/webgpu/headers.hpp"

#include <lanewise/result.hpp>

#include <memory>
#include <string>
#include <type_traits>

#define LW_WEBGPU_FUNCTIONS(X)              \
    X(AdapterGetInfo)                       \
    X(AdapterGetLimits)                     \
    X(AdapterHasFeature)                    \
    X(AdapterInfoFreeMembers)               \
    X(AdapterRequestDevice)                 \
    X(BindGroupLayoutRelease)               \
    X(BindGroupRelease)                     \
    X(BufferDestroy)                        \
    X(BufferGetConstMappedRange)            \
    X(BufferMapAsync)                       \
    X(BufferRelease)                        \
    X(BufferUnmap)                          \
    X(CommandBufferRelease)                 \
    X(CommandEncoderBeginComputePass)       \
    X(CommandEncoderBeginRenderPass)        \
    X(CommandEncoderClearBuffer)            \
    X(CommandEncoderCopyBufferToBuffer)     \
    X(CommandEncoderCopyBufferToTexture)    \
    X(CommandEncoderCopyTextureToBuffer)    \
    X(CommandEncoderFinish)                 \
    X(CommandEncoderRelease)                \
    X(CommandEncoderResolveQuerySet)        \
    X(ComputePassEncoderDispatchWorkgroups) \
    X(ComputePassEncoderEnd)                \
    X(ComputePassEncoderRelease)            \
    X(ComputePassEncoderSetBindGroup)       \
    X(ComputePassEncoderSetPipeline)        \
    X(ComputePipelineGetBindGroupLayout)    \
    X(ComputePipelineRelease)               \
    X(CreateInstance)                       \
    X(DeviceCreateBindGroup)                \
    X(DeviceCreateBindGroupLayout)          \
    X(DeviceCreateBuffer)                   \
    X(DeviceCreateCommandEncoder)           \
    X(DeviceCreateComputePipeline)          \
    X(DeviceCreatePipelineLayout)           \
    X(DeviceCreateQuerySet)                 \
    X(DeviceCreateRenderPipeline)           \
    X(DeviceCreateSampler)                  \
    X(DeviceCreateShaderModule)             \
    X(DeviceCreateTexture)                  \
    X(DeviceGetQueue)                       \
    X(DevicePopErrorScope)                  \
    X(DevicePushErrorScope)                 \
    X(InstanceCreateSurface)                \
    X(PipelineLayoutRelease)                \
    X(QuerySetRelease)                      \
    X(QueueOnSubmittedWorkDone)             \
    X(QueueSubmit)                          \
    X(QueueWriteBuffer)                     \
    X(QueueWriteTexture)                    \
    X(RenderPassEncoderDraw)                \
    X(RenderPassEncoderDrawIndexed)         \
    X(RenderPassEncoderDrawIndexedIndirect) \
    X(RenderPassEncoderDrawIndirect)        \
    X(RenderPassEncoderEnd)                 \
    X(RenderPassEncoderRelease)             \
    X(RenderPassEncoderSetBindGroup)        \
    X(RenderPassEncoderSetBlendConstant)    \
    X(RenderPassEncoderSetIndexBuffer)      \
    X(RenderPassEncoderSetPipeline)         \
    X(RenderPassEncoderSetScissorRect)      \
    X(RenderPassEncoderSetStencilReference) \
    X(RenderPassEncoderSetVertexBuffer)     \
    X(RenderPassEncoderSetViewport)         \
    X(RenderPipelineGetBindGroupLayout)     \
    X(RenderPipelineRelease)                \
    X(SamplerRelease)                       \
    X(ShaderModuleRelease)                  \
    X(SurfaceCapabilitiesFreeMembers)       \
    X(SurfaceConfigure)                     \
    X(SurfaceGetCapabilities)               \
    X(SurfaceGetCurrentTexture)             \
    X(SurfacePresent)                       \
    X(SurfaceRelease)                       \
    X(TextureAddRef)                        \
    X(TextureCreateView)                    \
    X(TextureRelease)                       \
    X(TextureViewRelease)

#define LW_WGPU_NATIVE_FUNCTIONS(X) X(DevicePoll) X(InstanceEnumerateAdapters) X(QueueGetTimestampPeriod)

namespace lanewise::webgpu {

/// The functions of webgpu.h and wgpu.h that the runtime and the render API call, without their prefix.
struct Api {
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is the name being declared.
#if defined(LANEWISE_LINKS_WGPU)
#define LW_DECLARE(name) static constexpr auto* name = &wgpu##name;
#else
#define LW_DECLARE(name) std::add_pointer_t<decltype(wgpu##name)> name = nullptr;
#endif
    // NOLINTEND(bugprone-macro-parentheses)
    LW_WEBGPU_FUNCTIONS(LW_DECLARE)
#if !defined(__EMSCRIPTEN__)
    LW_WGPU_NATIVE_FUNCTIONS(LW_DECLARE)
#endif
#undef LW_DECLARE
    std::string folder;  ///< Where the library was found.
};

/// Binds the library at the first call. It stays loaded until the process ends.
const Result<Api>& library();
/// Needs: `library` has succeeded.
inline const Api& api() { return *library(); }

/// Called as the process exits and the drivers shut down. From then on no object is released.
void abandon_objects();

struct Release {
    void operator()(WGPUBindGroup object) const;
    void operator()(WGPUBindGroupLayout object) const;
    void operator()(WGPUBuffer object) const;
    void operator()(WGPUCommandBuffer object) const;
    void operator()(WGPUCommandEncoder object) const;
    void operator()(WGPUComputePassEncoder object) const;
    void operator()(WGPUComputePipeline object) const;
    void operator()(WGPUPipelineLayout object) const;
    void operator()(WGPUQuerySet object) const;
    void operator()(WGPURenderPassEncoder object) const;
    void operator()(WGPURenderPipeline object) const;
    void operator()(WGPUSampler object) const;
    void operator()(WGPUShaderModule object) const;
    void operator()(WGPUSurface object) const;
    void operator()(WGPUTexture object) const;
    void operator()(WGPUTextureView object) const;
};

/// One reference. Work that has been encoded holds its own.
template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;

}  // namespace lanewise::webgpu
