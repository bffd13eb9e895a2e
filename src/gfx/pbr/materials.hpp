#pragma once
// A scene's materials on the device: their factors in one buffer, and each image and sampler once.

#include "gfx/pbr/material_kind.hpp"

#include <lanewise/gfx.hpp>
#include <lanewise/scene.hpp>

#include <map>
#include <vector>

namespace lanewise::gfx {

/// As material.wgsl lays it out.
struct alignas(16) MaterialRecord {
    Vector4 base_colour;
    Vector3 emissive;
    float alpha_cutoff;
    Vector3 specular_colour;
    float specular;
    Vector3 sheen_colour;
    float sheen_roughness;
    Vector3 absorption;
    float thickness;
    float metallic;
    float roughness;
    float normal_scale;
    float occlusion_strength;
    float clearcoat;
    float clearcoat_roughness;
    float clearcoat_normal_scale;
    float transmission;
    float ior;
    alignas(8) std::array<std::array<Vector2, 3>, texture_slots.size()> uv_transforms;
};

/// One for each of the scene's materials, and then the default one.
Result<Buffer<MaterialRecord>> upload_materials(const Device& device, const Scene& scene);

/// Indices into a TextureStock, in the order of a MaterialPlan's lists.
struct TextureSet {
    std::vector<std::uint32_t> textures;
    std::vector<std::uint32_t> samplers;

    auto operator<=>(const TextureSet&) const = default;
};

class TextureStock {
public:
    TextureStock(Device device, const Scene& scene, std::uint16_t anisotropy)
        : device_(std::move(device)), scene_(scene), anisotropy_(anisotropy) {}

    /// Uploads what no earlier plan needed.
    Result<TextureSet> provide(const MaterialPlan& plan);
    /// Appends those of `set` that a shader of that kind reads.
    void add_bindings(const MaterialKind& kind, const TextureSet& set, std::vector<Binding>& bindings) const;

private:
    Result<std::uint32_t> texture_for(ImageUse use);
    Result<std::uint32_t> sampler_for(const TextureSampling& sampling);

    Device device_;
    const Scene& scene_;
    std::uint16_t anisotropy_;
    std::map<ImageUse, std::uint32_t> known_images_;
    std::vector<Texture> textures_;
    std::vector<TextureSampling> samplings_;
    std::vector<Sampler> samplers_;
};

}  // namespace lanewise::gfx
