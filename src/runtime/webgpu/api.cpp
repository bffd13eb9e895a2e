#include "runtime/webgpu/api.hpp"

#include <atomic>

namespace lanewise::webgpu {
namespace {

std::atomic<bool> abandoned = false;

template <class Handle>
void release_with(void (*release)(Handle), Handle object) {
    if (!abandoned.load()) release(object);
}

}  // namespace

#if defined(LANEWISE_LINKS_WGPU)
const Result<Api>& library() {
    static const Result<Api>& linked = *new Result<Api>();
    return linked;
}
#endif

void abandon_objects() { abandoned = true; }

void Release::operator()(WGPUBindGroup object) const { release_with(api().BindGroupRelease, object); }
void Release::operator()(WGPUBindGroupLayout object) const { release_with(api().BindGroupLayoutRelease, object); }
void Release::operator()(WGPUBuffer object) const { release_with(api().BufferRelease, object); }
void Release::operator()(WGPUCommandBuffer object) const { release_with(api().CommandBufferRelease, object); }
void Release::operator()(WGPUCommandEncoder object) const { release_with(api().CommandEncoderRelease, object); }
void Release::operator()(WGPUComputePassEncoder object) const { release_with(api().ComputePassEncoderRelease, object); }
void Release::operator()(WGPUComputePipeline object) const { release_with(api().ComputePipelineRelease, object); }
void Release::operator()(WGPUPipelineLayout object) const { release_with(api().PipelineLayoutRelease, object); }
void Release::operator()(WGPUQuerySet object) const { release_with(api().QuerySetRelease, object); }
void Release::operator()(WGPURenderPassEncoder object) const { release_with(api().RenderPassEncoderRelease, object); }
void Release::operator()(WGPURenderPipeline object) const { release_with(api().RenderPipelineRelease, object); }
void Release::operator()(WGPUSampler object) const { release_with(api().SamplerRelease, object); }
void Release::operator()(WGPUShaderModule object) const { release_with(api().ShaderModuleRelease, object); }
void Release::operator()(WGPUSurface object) const { release_with(api().SurfaceRelease, object); }
void Release::operator()(WGPUTexture object) const { release_with(api().TextureRelease, object); }
void Release::operator()(WGPUTextureView object) const { release_with(api().TextureViewRelease, object); }

}  // namespace lanewise::webgpu
