#include "gfx/webgpu/enums.hpp"

#include <utility>

namespace lanewise::gfx {
namespace {

struct VertexFacts {
    WGPUVertexFormat format;
    std::uint32_t bytes;
};

VertexFacts vertex_facts(VertexFormat format) {
    switch (format) {
        case VertexFormat::float32: return {WGPUVertexFormat_Float32, 4};
        case VertexFormat::float32x2: return {WGPUVertexFormat_Float32x2, 8};
        case VertexFormat::float32x3: return {WGPUVertexFormat_Float32x3, 12};
        case VertexFormat::float32x4: return {WGPUVertexFormat_Float32x4, 16};
        case VertexFormat::float16x2: return {WGPUVertexFormat_Float16x2, 4};
        case VertexFormat::float16x4: return {WGPUVertexFormat_Float16x4, 8};
        case VertexFormat::uint32: return {WGPUVertexFormat_Uint32, 4};
        case VertexFormat::uint32x2: return {WGPUVertexFormat_Uint32x2, 8};
        case VertexFormat::uint32x3: return {WGPUVertexFormat_Uint32x3, 12};
        case VertexFormat::uint32x4: return {WGPUVertexFormat_Uint32x4, 16};
        case VertexFormat::sint32: return {WGPUVertexFormat_Sint32, 4};
        case VertexFormat::sint32x2: return {WGPUVertexFormat_Sint32x2, 8};
        case VertexFormat::sint32x3: return {WGPUVertexFormat_Sint32x3, 12};
        case VertexFormat::sint32x4: return {WGPUVertexFormat_Sint32x4, 16};
        case VertexFormat::uint16x2: return {WGPUVertexFormat_Uint16x2, 4};
        case VertexFormat::uint16x4: return {WGPUVertexFormat_Uint16x4, 8};
        case VertexFormat::uint8x4: return {WGPUVertexFormat_Uint8x4, 4};
        case VertexFormat::unorm8x4: return {WGPUVertexFormat_Unorm8x4, 4};
        case VertexFormat::snorm8x4: return {WGPUVertexFormat_Snorm8x4, 4};
        case VertexFormat::unorm16x2: return {WGPUVertexFormat_Unorm16x2, 4};
        case VertexFormat::unorm16x4: return {WGPUVertexFormat_Unorm16x4, 8};
        case VertexFormat::snorm16x2: return {WGPUVertexFormat_Snorm16x2, 4};
        case VertexFormat::snorm16x4: return {WGPUVertexFormat_Snorm16x4, 8};
    }
    std::unreachable();
}

}  // namespace

WGPUVertexFormat native(VertexFormat format) { return vertex_facts(format).format; }
std::uint32_t bytes_of(VertexFormat format) { return vertex_facts(format).bytes; }

WGPUTextureFormat native(Format format) {
    switch (format) {
        case Format::rgba8_srgb: return WGPUTextureFormat_RGBA8UnormSrgb;
        case Format::bgra8_srgb: return WGPUTextureFormat_BGRA8UnormSrgb;
        case Format::r8: return WGPUTextureFormat_R8Unorm;
        case Format::rg8: return WGPUTextureFormat_RG8Unorm;
        case Format::rgba8: return WGPUTextureFormat_RGBA8Unorm;
        case Format::bgra8: return WGPUTextureFormat_BGRA8Unorm;
        case Format::rgb10_a2: return WGPUTextureFormat_RGB10A2Unorm;
        case Format::r16_float: return WGPUTextureFormat_R16Float;
        case Format::rg16_float: return WGPUTextureFormat_RG16Float;
        case Format::rgba16_float: return WGPUTextureFormat_RGBA16Float;
        case Format::r32_float: return WGPUTextureFormat_R32Float;
        case Format::rg32_float: return WGPUTextureFormat_RG32Float;
        case Format::rgba32_float: return WGPUTextureFormat_RGBA32Float;
        case Format::r32_uint: return WGPUTextureFormat_R32Uint;
        case Format::depth16: return WGPUTextureFormat_Depth16Unorm;
        case Format::depth32_float: return WGPUTextureFormat_Depth32Float;
        case Format::depth24_stencil8: return WGPUTextureFormat_Depth24PlusStencil8;
    }
    std::unreachable();
}

WGPUTextureViewDimension native(Shape shape) {
    switch (shape) {
        case Shape::flat: return WGPUTextureViewDimension_2D;
        case Shape::array: return WGPUTextureViewDimension_2DArray;
        case Shape::cube: return WGPUTextureViewDimension_Cube;
        case Shape::cube_array: return WGPUTextureViewDimension_CubeArray;
    }
    std::unreachable();
}

WGPUAddressMode native(Wrap wrap) {
    switch (wrap) {
        case Wrap::clamp: return WGPUAddressMode_ClampToEdge;
        case Wrap::repeat: return WGPUAddressMode_Repeat;
        case Wrap::mirror: return WGPUAddressMode_MirrorRepeat;
    }
    std::unreachable();
}

WGPUCompareFunction native(Compare compare) {
    switch (compare) {
        case Compare::never: return WGPUCompareFunction_Never;
        case Compare::less: return WGPUCompareFunction_Less;
        case Compare::equal: return WGPUCompareFunction_Equal;
        case Compare::less_equal: return WGPUCompareFunction_LessEqual;
        case Compare::greater: return WGPUCompareFunction_Greater;
        case Compare::not_equal: return WGPUCompareFunction_NotEqual;
        case Compare::greater_equal: return WGPUCompareFunction_GreaterEqual;
        case Compare::always: return WGPUCompareFunction_Always;
    }
    std::unreachable();
}

WGPUPrimitiveTopology native(Topology topology) {
    switch (topology) {
        case Topology::triangles: return WGPUPrimitiveTopology_TriangleList;
        case Topology::triangle_strip: return WGPUPrimitiveTopology_TriangleStrip;
        case Topology::lines: return WGPUPrimitiveTopology_LineList;
        case Topology::line_strip: return WGPUPrimitiveTopology_LineStrip;
        case Topology::points: return WGPUPrimitiveTopology_PointList;
    }
    std::unreachable();
}

WGPUCullMode native(Cull cull) {
    switch (cull) {
        case Cull::none: return WGPUCullMode_None;
        case Cull::front: return WGPUCullMode_Front;
        case Cull::back: return WGPUCullMode_Back;
    }
    std::unreachable();
}

WGPUBlendFactor native(BlendFactor factor) {
    switch (factor) {
        case BlendFactor::zero: return WGPUBlendFactor_Zero;
        case BlendFactor::one: return WGPUBlendFactor_One;
        case BlendFactor::source: return WGPUBlendFactor_Src;
        case BlendFactor::one_minus_source: return WGPUBlendFactor_OneMinusSrc;
        case BlendFactor::source_alpha: return WGPUBlendFactor_SrcAlpha;
        case BlendFactor::one_minus_source_alpha: return WGPUBlendFactor_OneMinusSrcAlpha;
        case BlendFactor::destination: return WGPUBlendFactor_Dst;
        case BlendFactor::one_minus_destination: return WGPUBlendFactor_OneMinusDst;
        case BlendFactor::destination_alpha: return WGPUBlendFactor_DstAlpha;
        case BlendFactor::one_minus_destination_alpha: return WGPUBlendFactor_OneMinusDstAlpha;
        case BlendFactor::constant: return WGPUBlendFactor_Constant;
        case BlendFactor::one_minus_constant: return WGPUBlendFactor_OneMinusConstant;
    }
    std::unreachable();
}

WGPUBlendOperation native(BlendOperation operation) {
    switch (operation) {
        case BlendOperation::add: return WGPUBlendOperation_Add;
        case BlendOperation::subtract: return WGPUBlendOperation_Subtract;
        case BlendOperation::reverse_subtract: return WGPUBlendOperation_ReverseSubtract;
        case BlendOperation::min: return WGPUBlendOperation_Min;
        case BlendOperation::max: return WGPUBlendOperation_Max;
    }
    std::unreachable();
}

WGPUStencilOperation native(StencilOperation operation) {
    switch (operation) {
        case StencilOperation::keep: return WGPUStencilOperation_Keep;
        case StencilOperation::zero: return WGPUStencilOperation_Zero;
        case StencilOperation::replace: return WGPUStencilOperation_Replace;
        case StencilOperation::invert: return WGPUStencilOperation_Invert;
        case StencilOperation::increment: return WGPUStencilOperation_IncrementClamp;
        case StencilOperation::decrement: return WGPUStencilOperation_DecrementClamp;
        case StencilOperation::increment_wrap: return WGPUStencilOperation_IncrementWrap;
        case StencilOperation::decrement_wrap: return WGPUStencilOperation_DecrementWrap;
    }
    std::unreachable();
}

}  // namespace lanewise::gfx
