#pragma once
// What lies behind the handles of the render API. A user's file never sees the definitions.

namespace lanewise::detail {

struct BindGroupState;
struct PipelineState;
struct SamplerState;
struct TextureState;
/// The way from a handle to its state, and back.
struct GfxInternals;

}  // namespace lanewise::detail
