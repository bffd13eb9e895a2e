#pragma once
// The render API's enumerations as WebGPU's.

#include "runtime/webgpu/api.hpp"

#include <lanewise/gfx/pipeline_options.hpp>

#include <cstdint>

namespace lanewise::gfx {

WGPUTextureFormat native(Format format);
WGPUTextureViewDimension native(Shape shape);
WGPUAddressMode native(Wrap wrap);
WGPUCompareFunction native(Compare compare);
WGPUVertexFormat native(VertexFormat format);
WGPUPrimitiveTopology native(Topology topology);
WGPUCullMode native(Cull cull);
WGPUBlendFactor native(BlendFactor factor);
WGPUBlendOperation native(BlendOperation operation);
WGPUStencilOperation native(StencilOperation operation);

std::uint32_t bytes_of(VertexFormat format);

}  // namespace lanewise::gfx
