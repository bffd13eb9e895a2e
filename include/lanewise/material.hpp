#pragma once
// glTF's metallic-roughness material and its extensions. Defaults are glTF's, and colours are linear.

#include <lanewise/maths.hpp>

#include <cstdint>
#include <optional>
#include <string>

namespace lanewise {

struct TextureSampling {
    enum class Filter : std::uint8_t { nearest, linear };
    enum class Wrap : std::uint8_t { repeat, mirrored_repeat, clamp };

    Filter magnify = Filter::linear;
    Filter minify = Filter::linear;
    std::optional<Filter> mipmap = Filter::linear;  ///< Absent: only the full-size image is read.
    Wrap wrap_u = Wrap::repeat;
    Wrap wrap_v = Wrap::repeat;

    bool operator==(const TextureSampling&) const = default;
};

/// An image and how to read it. (0, 0) is its top left corner.
struct MaterialTexture {
    std::uint32_t image = 0;  ///< In Scene::images. The loader leaves out a texture whose image is missing.
    TextureSampling sampling;
    std::uint32_t uv_set = 0;  ///< In Primitive::uvs. A primitive may lack it.
    Vector2 offset{0};
    float rotation = 0;
    Vector2 scale{1};

    /// The place in the image is `uv_matrix() * Vector3(uv, 1)`.
    [[nodiscard]] Matrix3 uv_matrix() const {
        const float c = std::cos(rotation);
        const float s = std::sin(rotation);
        return {Vector3(c, -s, 0) * scale.x, Vector3(s, c, 0) * scale.y, Vector3(offset, 1)};
    }
};

enum class AlphaMode : std::uint8_t { opaque, mask, blend };

/// Each texture multiplies the factor before it. Its comment gives the channels; they are linear unless marked sRGB.
struct Material {
    std::string name;

    Vector4 base_colour{1};
    std::optional<MaterialTexture> base_colour_texture;  ///< sRGB, A
    float metallic = 1;
    float roughness = 1;
    std::optional<MaterialTexture> metallic_roughness_texture;  ///< B is metallic, G roughness.
    float normal_scale = 1;
    std::optional<MaterialTexture> normal_texture;
    float occlusion_strength = 1;
    std::optional<MaterialTexture> occlusion_texture;  ///< R
    Vector3 emissive{0};
    float emissive_strength = 1;
    std::optional<MaterialTexture> emissive_texture;  ///< sRGB

    AlphaMode alpha_mode = AlphaMode::opaque;
    float alpha_cutoff = 0.5f;
    bool double_sided = false;
    bool unlit = false;

    float ior = 1.5f;  ///< 0 stands for infinity.
    float specular = 1;
    std::optional<MaterialTexture> specular_texture;  ///< A
    Vector3 specular_colour{1};
    std::optional<MaterialTexture> specular_colour_texture;  ///< sRGB

    float clearcoat = 0;
    std::optional<MaterialTexture> clearcoat_texture;  ///< R
    float clearcoat_roughness = 0;
    std::optional<MaterialTexture> clearcoat_roughness_texture;  ///< G
    float clearcoat_normal_scale = 1;
    std::optional<MaterialTexture> clearcoat_normal_texture;

    Vector3 sheen_colour{0};
    std::optional<MaterialTexture> sheen_colour_texture;  ///< sRGB
    float sheen_roughness = 0;
    std::optional<MaterialTexture> sheen_roughness_texture;  ///< A

    float transmission = 0;
    std::optional<MaterialTexture> transmission_texture;                  ///< R
    float thickness = 0;                                                  ///< In the mesh's space. 0 is a thin wall.
    std::optional<MaterialTexture> thickness_texture;                     ///< G
    float attenuation_distance = std::numeric_limits<float>::infinity();  ///< In the world's space.
    Vector3 attenuation_colour{1};
};

}  // namespace lanewise
