#include "gfx/pbr/lights.hpp"

#include "gfx/pbr/projection.hpp"

#include <algorithm>

namespace lanewise::gfx {
namespace {

/// Lights that come after these are used up cast no shadow.
constexpr std::uint32_t most_shadow_maps = 48;
/// A wider cone gets a cube of maps, as a point does.
constexpr float widest_single_map = 1.05F;
/// Around what a map must cover, so that the filter never reads past its edge.
constexpr float shadow_margin = 1.03F;

std::uint32_t shadow_side(std::uint32_t maps) {
    if (maps <= 3) return 2048;
    return maps <= 12 ? 1024 : 512;
}

std::uint32_t maps_needed(const Light& light) {
    if (light.type == Light::Type::directional) return 1;
    return light.type == Light::Type::spot && light.outer_cone_angle <= widest_single_map ? 1 : 6;
}

Matrix4 looking_along(Vector3 direction, Vector3 from) {
    const Vector3 up = std::abs(direction.y) < 0.9F ? Vector3(0, 1, 0) : Vector3(1, 0, 0);
    return glm::translate(look_at(Vector3(0), direction, up), -from);
}

void describe(const Light& light, const Matrix4& placement, LightRecord& record) {
    const float length = glm::length(Vector3(placement[2]));
    const bool is_local = light.type != Light::Type::directional;
    record.direction = length > 0 ? -Vector3(placement[2]) / length : Vector3(0, 0, -1);
    record.is_local = is_local ? 1 : 0;
    record.inverse_range = is_local && light.range > 0 ? 1 / light.range : 0;
    record.cone_scale = 0;
    record.cone_offset = 1;
    if (light.type == Light::Type::spot) {
        const float outer = std::cos(light.outer_cone_angle);
        record.cone_scale = 1 / std::max(std::cos(light.inner_cone_angle) - outer, 0.001F);
        record.cone_offset = -outer * record.cone_scale;
    }
}

}  // namespace

Result<Lights> Lights::create(const Device& device, const Pose& pose, bool with_shadows) {
    const Scene& scene = pose.scene();
    Lights lights;
    std::uint32_t maps = 0;
    for (const std::uint32_t node : pose.shown_nodes()) {
        const std::optional<std::uint32_t> index = scene.nodes[node].light;
        if (!index) continue;
        std::uint32_t count = maps_needed(scene.lights[*index]);
        if (!with_shadows || maps + count > most_shadow_maps) count = 0;
        lights.nodes_.push_back(node);
        lights.records.values.push_back({.first_shadow = maps, .shadow_count = count});
        maps += count;
    }
    if (maps == 0) return lights;
    const std::uint32_t side = shadow_side(maps);
    lights.shadow_maps = LW_TRY(Texture::create(device, {side, side, shadow_format, Shape::array, maps}));
    for (std::uint32_t layer = 0; layer < maps; ++layer)
        lights.shadow_layers.push_back(LW_TRY(lights.shadow_maps.layer(layer)));
    lights.is_nearer = LW_TRY(Sampler::create(device, {.compare = Compare::greater_equal}));
    return lights;
}

float Lights::aim_shadows(const Light& light, const LightRecord& record, const Bounds& scene) {
    const auto side = static_cast<float>(shadow_maps.info().width);
    const float radius = std::max(glm::length(scene.size()) / 2, 1e-20F);
    if (record.is_local == 0 && record.shadow_count == 1) {
        const Matrix4 to_light = looking_along(record.direction, scene.centre());
        const Vector3 half =
            glm::max(scene.transformed(to_light).size() * (shadow_margin / 2), Vector3(radius * 0.01F));
        to_shadow_maps.values.push_back(reversed_orthographic(half, -half.z, half.z) * to_light);
        return 2 * std::max(half.x, half.y) / side;
    }
    const float cone = std::clamp(light.outer_cone_angle, 0.001F, widest_single_map);
    const float slope = shadow_margin * (record.shadow_count == 1 ? std::tan(cone) : 1);
    const Matrix4 lens = reversed_perspective(Vector2(slope), radius * 1e-4F, std::numeric_limits<float>::infinity());
    for (std::uint32_t face = 0; face < record.shadow_count; ++face) {
        const Vector3 axis = Matrix3(face % 2 == 0 ? 1 : -1)[static_cast<int>(face / 2)];
        to_shadow_maps.values.push_back(
            lens * looking_along(record.shadow_count == 1 ? record.direction : axis, record.position));
    }
    return 2 * slope / side;
}

Result<void> Lights::update(const Device& device, const Pose& pose, Vector3 origin, const Bounds& scene,
                            float exposure) {
    if (nodes_.empty()) return {};
    to_shadow_maps.values.clear();
    for (std::size_t index = 0; index < nodes_.size(); ++index) {
        const Light& light = pose.scene().lights[*pose.scene().nodes[nodes_[index]].light];
        const Matrix4& placement = pose.world_matrices()[nodes_[index]];
        LightRecord& record = records.values[index];
        describe(light, placement, record);
        record.position = Vector3(placement[3]) - origin;
        record.intensity = light.colour * (light.intensity * exposure);
        if (record.shadow_count > 0) record.shadow_texel = aim_shadows(light, record, scene);
    }
    LW_TRY(to_shadow_maps.upload(device));
    return records.upload(device);
}

}  // namespace lanewise::gfx
