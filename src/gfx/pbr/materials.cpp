#include "gfx/pbr/materials.hpp"

#include "gfx/pbr/bindings.hpp"
#include "message/message.hpp"

#include <algorithm>

namespace lanewise::gfx {
namespace {

/// Stands for glTF's infinite one.
constexpr float highest_ior = 1e6F;

MaterialRecord record_of(const Material& material) {
    const float ior = material.ior == 0 ? highest_ior : material.ior;
    const float amplitude = (ior - 1) / (ior + 1);
    const Vector3 passed = glm::max(material.attenuation_colour, Vector3(1e-30F));
    MaterialRecord record{.base_colour = material.base_colour,
                          .emissive = material.unlit ? Vector3(0) : material.emissive * material.emissive_strength,
                          .alpha_cutoff = material.alpha_cutoff,
                          .specular_colour = material.specular_colour * (amplitude * amplitude),
                          .specular = material.specular,
                          .sheen_colour = material.sheen_colour,
                          .sheen_roughness = material.sheen_roughness,
                          .absorption = material.attenuation_distance > 0
                                            ? -glm::log(passed) / material.attenuation_distance
                                            : Vector3(0),
                          .thickness = material.thickness,
                          .metallic = material.metallic,
                          .roughness = material.roughness,
                          .normal_scale = material.normal_scale,
                          .occlusion_strength = material.occlusion_strength,
                          .clearcoat = material.clearcoat,
                          .clearcoat_roughness = material.clearcoat_roughness,
                          .clearcoat_normal_scale = material.clearcoat_normal_scale,
                          .transmission = material.transmission,
                          .ior = ior};
    for (std::size_t slot = 0; slot < texture_slots.size(); ++slot) {
        if (const std::optional<MaterialTexture>& texture = material.*texture_slots[slot].texture) {
            const Matrix3 matrix = texture->uv_matrix();
            record.uv_transforms[slot] = {matrix[0], matrix[1], matrix[2]};
        }
    }
    return record;
}

Filter filter_of(TextureSampling::Filter filter) {
    return filter == TextureSampling::Filter::linear ? Filter::linear : Filter::nearest;
}

Wrap wrap_of(TextureSampling::Wrap wrap) {
    if (wrap == TextureSampling::Wrap::clamp) return Wrap::clamp;
    return wrap == TextureSampling::Wrap::repeat ? Wrap::repeat : Wrap::mirror;
}

}  // namespace

Result<Buffer<MaterialRecord>> upload_materials(const Device& device, const Scene& scene) {
    std::vector<MaterialRecord> records(scene.materials.size() + 1, record_of({}));
    std::ranges::transform(scene.materials, records.begin(), record_of);
    return device.upload(records);
}

Result<std::uint32_t> TextureStock::texture_for(ImageUse use) {
    if (const auto found = known_images_.find(use); found != known_images_.end()) return found->second;
    if (use.image >= scene_.images.size()) {
        return failure(ErrorKind::invalid_argument, "a material uses image {}, and the scene has {}", use.image,
                       scene_.images.size());
    }
    Result<Texture> texture = Texture::upload(device_, scene_.images[use.image], {.srgb = use.srgb});
    if (!texture) return failure(texture.error().kind(), "image {}: {}", use.image, texture.error().message());
    textures_.push_back(std::move(*texture));
    return known_images_[use] = textures_.size() - 1;
}

Result<std::uint32_t> TextureStock::sampler_for(const TextureSampling& sampling) {
    const auto index = static_cast<std::uint32_t>(std::ranges::find(samplings_, sampling) - samplings_.begin());
    if (index < samplers_.size()) return index;
    SamplerOptions options{filter_of(sampling.magnify), filter_of(sampling.minify),
                           sampling.mipmap.transform(filter_of), wrap_of(sampling.wrap_u), wrap_of(sampling.wrap_v)};
    if (options.magnify == Filter::linear && options.minify == Filter::linear && options.mipmaps == Filter::linear) {
        options.anisotropy = anisotropy_;
    }
    samplers_.push_back(LW_TRY(Sampler::create(device_, options)));
    samplings_.push_back(sampling);
    return index;
}

Result<TextureSet> TextureStock::provide(const MaterialPlan& plan) {
    TextureSet set;
    for (const ImageUse use : plan.images) set.textures.push_back(LW_TRY(texture_for(use)));
    for (const TextureSampling& sampling : plan.samplings) set.samplers.push_back(LW_TRY(sampler_for(sampling)));
    return set;
}

void TextureStock::add_bindings(const MaterialKind& kind, const TextureSet& set, std::vector<Binding>& bindings) const {
    const SlotCounts counts = kind.counts();
    for (std::uint32_t index = 0; index < counts.images; ++index) {
        bindings.push_back(Binding(textures_[set.textures[index]]).at(binding::first_texture + index));
    }
    for (std::uint32_t index = 0; index < counts.samplings; ++index) {
        bindings.push_back(Binding(samplers_[set.samplers[index]]).at(binding::first_sampler + index));
    }
}

}  // namespace lanewise::gfx
