#pragma once
// What is known of each texture format, whatever draws with it.

#include <lanewise/gfx/texture.hpp>

#include <cstdint>
#include <string_view>
#include <utility>

namespace lanewise::gfx {

struct FormatFacts {
    enum class Kind : std::uint8_t { srgb, normalised, real, integer, depth, depth_stencil };

    std::string_view name;
    std::uint32_t texel_bytes;  ///< 0 where the layout is the driver's own, so that texels cannot be copied.
    Kind kind;

    [[nodiscard]] constexpr bool has_depth() const { return kind == Kind::depth || kind == Kind::depth_stencil; }
};

constexpr FormatFacts facts_of(Format format) {
    using enum FormatFacts::Kind;
    switch (format) {
        case Format::rgba8_srgb: return {"rgba8_srgb", 4, srgb};
        case Format::bgra8_srgb: return {"bgra8_srgb", 4, srgb};
        case Format::r8: return {"r8", 1, normalised};
        case Format::rg8: return {"rg8", 2, normalised};
        case Format::rgba8: return {"rgba8", 4, normalised};
        case Format::bgra8: return {"bgra8", 4, normalised};
        case Format::rgb10_a2: return {"rgb10_a2", 4, normalised};
        case Format::r16_float: return {"r16_float", 2, real};
        case Format::rg16_float: return {"rg16_float", 4, real};
        case Format::rgba16_float: return {"rgba16_float", 8, real};
        case Format::r32_float: return {"r32_float", 4, real};
        case Format::rg32_float: return {"rg32_float", 8, real};
        case Format::rgba32_float: return {"rgba32_float", 16, real};
        case Format::r32_uint: return {"r32_uint", 4, integer};
        case Format::depth16: return {"depth16", 2, depth};
        case Format::depth32_float: return {"depth32_float", 4, depth};
        case Format::depth24_stencil8: return {"depth24_stencil8", 0, depth_stencil};
    }
    std::unreachable();
}

}  // namespace lanewise::gfx
