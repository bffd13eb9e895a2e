#pragma once
// The fixed state of a render pipeline. Each name means what it does in WebGPU.

#include <lanewise/gfx/sampler.hpp>
#include <lanewise/gfx/texture.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace lanewise::gfx {

/// Later releases may add formats.
enum class VertexFormat : std::uint8_t {
    float32,
    float32x2,
    float32x3,
    float32x4,
    float16x2,
    float16x4,
    uint32,
    uint32x2,
    uint32x3,
    uint32x4,
    sint32,
    sint32x2,
    sint32x3,
    sint32x4,
    uint16x2,
    uint16x4,
    uint8x4,
    unorm8x4,
    snorm8x4,
    unorm16x2,
    unorm16x4,
    snorm16x2,
    snorm16x4,
};

struct VertexAttribute {
    VertexFormat format = VertexFormat::float32;
    std::optional<std::uint32_t> offset;    ///< In bytes. By default, where the attribute before it ends.
    std::optional<std::uint32_t> location;  ///< By default, the one after the last attribute's, in any buffer.
};

/// One vertex buffer.
struct VertexLayout {
    std::vector<VertexAttribute> attributes;
    std::optional<std::uint32_t> stride;  ///< In bytes. By default, where the attributes end.
    bool per_instance = false;
};

enum class Topology : std::uint8_t { triangles, triangle_strip, lines, line_strip, points };
enum class IndexFormat : std::uint8_t { uint16, uint32 };
enum class Cull : std::uint8_t { none, front, back };
enum class Winding : std::uint8_t { counter_clockwise, clockwise };

enum class BlendFactor : std::uint8_t {
    zero,
    one,
    source,
    one_minus_source,
    source_alpha,
    one_minus_source_alpha,
    destination,
    one_minus_destination,
    destination_alpha,
    one_minus_destination_alpha,
    constant,
    one_minus_constant,
};
enum class BlendOperation : std::uint8_t { add, subtract, reverse_subtract, min, max };

struct BlendRule {
    BlendFactor source = BlendFactor::one;
    BlendFactor destination = BlendFactor::one;
    BlendOperation operation = BlendOperation::add;
};

struct Blend {
    BlendRule colour;
    BlendRule alpha;
};

inline constexpr Blend additive_blend{};
inline constexpr Blend alpha_blend{{BlendFactor::source_alpha, BlendFactor::one_minus_source_alpha},
                                   {BlendFactor::one, BlendFactor::one_minus_source_alpha}};
inline constexpr Blend premultiplied_blend{alpha_blend.alpha, alpha_blend.alpha};

/// The fragment shader's output at one `@location`.
struct ColourOutput {
    Format format = Format::rgba8_srgb;
    std::optional<Blend> blend;
    std::uint8_t channels = 0b1111;  ///< Those that are written. Red is the lowest bit.
};

enum class StencilOperation : std::uint8_t {
    keep,
    zero,
    replace,
    invert,
    increment,
    decrement,
    increment_wrap,
    decrement_wrap,
};

struct StencilRule {
    Compare compare = Compare::always;
    StencilOperation pass = StencilOperation::keep;
    StencilOperation fail = StencilOperation::keep;
    StencilOperation depth_fail = StencilOperation::keep;
};

struct DepthTest {
    Format format = Format::depth32_float;
    Compare compare = Compare::less;
    bool write = true;
    std::int32_t bias = 0;
    float slope_bias = 0;
    StencilRule stencil;
    std::optional<StencilRule> back_stencil;  ///< Where back faces differ.
    std::uint8_t stencil_read_mask = 0xFF;
    std::uint8_t stencil_write_mask = 0xFF;
};

struct PipelineOptions {
    std::string name = "wgsl";  ///< For messages, and as the file in an error's location.
    /// Each may be left empty where the source has only one. With no fragment entry and no `colours`, only depth and
    /// stencil are drawn.
    std::string vertex_entry;
    std::string fragment_entry;
    std::vector<std::pair<std::string, double>> constants;  ///< For `override` declarations.

    std::vector<VertexLayout> vertices;
    Topology topology = Topology::triangles;
    IndexFormat strip_indices = IndexFormat::uint32;  ///< Of indexed strips. The highest value starts a new one.
    Cull cull = Cull::none;
    Winding front = Winding::counter_clockwise;

    std::vector<ColourOutput> colours = {ColourOutput{}};
    std::optional<DepthTest> depth;
    std::uint32_t samples = 1;
    bool alpha_to_coverage = false;
};

}  // namespace lanewise::gfx
