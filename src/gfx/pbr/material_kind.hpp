#pragma once
// The part of a material that chooses its shader. Its factors are data, so materials of one kind share a pipeline.

#include <lanewise/material.hpp>

#include <array>
#include <compare>
#include <cstdint>
#include <string_view>
#include <vector>

namespace lanewise::gfx {

/// What a texture matters to.
enum class Feature : std::uint8_t { colour, emission, lighting, clearcoat, sheen, transmission, volume };

struct TextureSlot {
    std::string_view name;  ///< In the shaders.
    std::optional<MaterialTexture> Material::* texture;
    bool srgb;
    Feature feature;
};

inline constexpr std::array texture_slots{
    TextureSlot{"base_colour", &Material::base_colour_texture, true, Feature::colour},
    TextureSlot{"emissive", &Material::emissive_texture, true, Feature::emission},
    TextureSlot{"normal", &Material::normal_texture, false, Feature::lighting},
    TextureSlot{"metallic_roughness", &Material::metallic_roughness_texture, false, Feature::lighting},
    TextureSlot{"occlusion", &Material::occlusion_texture, false, Feature::lighting},
    TextureSlot{"specular", &Material::specular_texture, false, Feature::lighting},
    TextureSlot{"specular_colour", &Material::specular_colour_texture, true, Feature::lighting},
    TextureSlot{"clearcoat", &Material::clearcoat_texture, false, Feature::clearcoat},
    TextureSlot{"clearcoat_roughness", &Material::clearcoat_roughness_texture, false, Feature::clearcoat},
    TextureSlot{"clearcoat_normal", &Material::clearcoat_normal_texture, false, Feature::clearcoat},
    TextureSlot{"sheen_colour", &Material::sheen_colour_texture, true, Feature::sheen},
    TextureSlot{"sheen_roughness", &Material::sheen_roughness_texture, false, Feature::sheen},
    TextureSlot{"transmission", &Material::transmission_texture, false, Feature::transmission},
    TextureSlot{"thickness", &Material::thickness_texture, false, Feature::volume},
};

/// Of one material. A texture that asks for yet another reads the first.
inline constexpr std::size_t most_uv_sets = 4;

/// Indices into a MaterialPlan's lists.
struct SlotUse {
    bool is_used = false;
    std::uint8_t image = 0;
    std::uint8_t sampling = 0;
    std::uint8_t uv_set = 0;
    bool is_transformed = false;

    auto operator<=>(const SlotUse&) const = default;
};

/// How many of each list a shader reads: always the first.
struct SlotCounts {
    std::uint32_t images = 0;
    std::uint32_t samplings = 0;
};

struct MaterialKind {
    AlphaMode alpha_mode = AlphaMode::opaque;
    bool double_sided = false;
    bool lit = false;
    bool clearcoat = false;
    bool sheen = false;
    bool transmission = false;
    bool volume = false;
    std::array<SlotUse, texture_slots.size()> slots{};

    [[nodiscard]] bool uses(std::optional<MaterialTexture> Material::* texture) const;
    [[nodiscard]] SlotCounts counts() const;
    /// What is left of it in a shadow map.
    [[nodiscard]] MaterialKind silhouette() const;

    auto operator<=>(const MaterialKind&) const = default;
};

struct ImageUse {
    std::uint32_t image;
    bool srgb;

    auto operator<=>(const ImageUse&) const = default;
};

/// A material's kind, and the distinct things that its textures read.
struct MaterialPlan {
    MaterialKind kind;
    std::vector<ImageUse> images;
    std::vector<TextureSampling> samplings;
    std::vector<std::uint32_t> uv_sets;
};

/// `has_surface` is false for points and lines without normals, which cannot be lit.
MaterialPlan plan_material(const Material& material, bool has_surface);

}  // namespace lanewise::gfx
