#include "gfx/pbr/material_kind.hpp"

#include <algorithm>
#include <utility>

namespace lanewise::gfx {
namespace {

bool has_feature(const MaterialKind& kind, const Material& material, Feature feature) {
    switch (feature) {
        case Feature::colour: return true;
        case Feature::emission: return !material.unlit && material.emissive != Vector3(0);
        case Feature::lighting: return kind.lit;
        case Feature::clearcoat: return kind.clearcoat;
        case Feature::sheen: return kind.sheen;
        case Feature::transmission: return kind.transmission;
        case Feature::volume: return kind.volume;
    }
    std::unreachable();
}

/// Appends `value` if it is new.
template <class T>
std::uint8_t place_in(std::vector<T>& list, const T& value) {
    const auto index = static_cast<std::size_t>(std::ranges::find(list, value) - list.begin());
    if (index == list.size()) list.push_back(value);
    return static_cast<std::uint8_t>(index);
}

}  // namespace

bool MaterialKind::uses(std::optional<MaterialTexture> Material::* texture) const {
    return slots[std::ranges::find(texture_slots, texture, &TextureSlot::texture) - texture_slots.begin()].is_used;
}

SlotCounts MaterialKind::counts() const {
    SlotCounts counts;
    for (const SlotUse& slot : slots) {
        if (slot.is_used)
            counts = {std::max(counts.images, slot.image + 1U), std::max(counts.samplings, slot.sampling + 1U)};
    }
    return counts;
}

MaterialKind MaterialKind::silhouette() const {
    MaterialKind kind{.alpha_mode = alpha_mode, .double_sided = double_sided};
    static_assert(texture_slots.front().texture == &Material::base_colour_texture);
    if (alpha_mode == AlphaMode::mask) kind.slots.front() = slots.front();
    return kind;
}

MaterialPlan plan_material(const Material& material, bool has_surface) {
    MaterialPlan plan;
    MaterialKind& kind = plan.kind;
    kind = {.alpha_mode = material.alpha_mode,
            .double_sided = material.double_sided,
            .lit = has_surface && !material.unlit};
    kind.clearcoat = kind.lit && material.clearcoat > 0;
    kind.sheen = kind.lit && material.sheen_colour != Vector3(0);
    kind.transmission = kind.lit && material.transmission > 0;
    kind.volume = kind.transmission && material.thickness > 0;
    for (std::size_t index = 0; index < texture_slots.size(); ++index) {
        const TextureSlot& slot = texture_slots[index];
        const std::optional<MaterialTexture>& texture = material.*slot.texture;
        if (!texture || !has_feature(kind, material, slot.feature)) continue;
        const bool fits = plan.uv_sets.size() < most_uv_sets || std::ranges::contains(plan.uv_sets, texture->uv_set);
        kind.slots[index] = {.is_used = true,
                             .image = place_in(plan.images, {texture->image, slot.srgb}),
                             .sampling = place_in(plan.samplings, texture->sampling),
                             .uv_set = fits ? place_in(plan.uv_sets, texture->uv_set) : std::uint8_t{0},
                             .is_transformed = texture->uv_matrix() != Matrix3(1)};
    }
    return plan;
}

}  // namespace lanewise::gfx
