#pragma once
// The modules that the scene renderer compiles. Each is specialised, so a fragment pays only for what it has.

#include "gfx/pbr/material_kind.hpp"
#include "gfx/pbr/vertex_kind.hpp"

#include <lanewise/gfx/texture.hpp>

#include <compare>
#include <string>

namespace lanewise::gfx {

/// What a pass draws into. One of depth is a shadow map.
struct Output {
    Format format = Format::rgba8_srgb;
    std::uint32_t samples = 1;
    bool tone_mapped = false;

    [[nodiscard]] bool is_shadow_map() const;
    /// Whether the format would store linear light in too few bits.
    [[nodiscard]] bool needs_encoding() const;

    auto operator<=>(const Output&) const = default;
};

struct Variant {
    MaterialKind material;
    VertexKind vertex;
    Output output;
    bool lights = false;
    bool shadows = false;

    /// False for the shadow of a solid material.
    [[nodiscard]] bool has_fragments() const {
        return !output.is_shadow_map() || material.alpha_mode == AlphaMode::mask;
    }

    auto operator<=>(const Variant&) const = default;
};

std::string mesh_source(const Variant& variant);
std::string sky_source(const Output& output);

enum class FilterShader : std::uint8_t { albedo_table, studio, panorama, prefilter };
std::string filter_source(FilterShader shader);

}  // namespace lanewise::gfx
