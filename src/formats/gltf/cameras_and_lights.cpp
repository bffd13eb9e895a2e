// Exporters write zeros where these need a positive number. That is mended, since the meshes are still worth seeing.

#include "formats/gltf/document.hpp"

#include <algorithm>
#include <numbers>

namespace lanewise::formats::gltf {
namespace {

bool can_project(const SceneCamera& camera) {
    if (camera.type == SceneCamera::Type::orthographic) {
        return camera.half_size.x != 0 && camera.half_size.y != 0 && camera.near_plane < camera.far_plane &&
               std::isfinite(camera.far_plane);
    }
    return camera.vertical_angle > 0 && camera.vertical_angle < std::numbers::pi_v<float> && camera.near_plane > 0 &&
           camera.near_plane < camera.far_plane;
}

Result<SceneCamera> read_camera(const Json& object, SceneBuilder& builder) {
    const Json type = LW_TRY(object.at("type"));
    SceneCamera camera;
    camera.type = static_cast<SceneCamera::Type>(LW_TRY(as_choice(type, {"perspective", "orthographic"})));
    const Json lens = LW_TRY(object.at(*type.as<std::string_view>()));
    float aspect = 0;
    LW_TRY(read_field(lens, "aspectRatio", aspect));
    if (aspect > 0) camera.aspect = aspect;
    LW_TRY(read_field(lens, "yfov", camera.vertical_angle));
    LW_TRY(read_field(lens, "xmag", camera.half_size.x));
    LW_TRY(read_field(lens, "ymag", camera.half_size.y));
    LW_TRY(read_field(lens, "znear", camera.near_plane));
    LW_TRY(read_field(lens, "zfar", camera.far_plane));
    if (can_project(camera)) return camera;
    builder.warn(text("{} has an impossible field of view or range of depth; defaults take their place", lens.place()));
    return SceneCamera{};
}

Result<Light> read_light(const Json& object) {
    Light light;
    light.type =
        static_cast<Light::Type>(LW_TRY(as_choice(LW_TRY(object.at("type")), {"directional", "point", "spot"})));
    LW_TRY(read_field(object, "color", light.colour));
    LW_TRY(read_field(object, "intensity", light.intensity));
    LW_TRY(read_field(object, "range", light.range));
    if (light.range <= 0) light.range = Light{}.range;
    if (const std::optional<Json> spot = object.find("spot")) {
        LW_TRY(read_field(*spot, "innerConeAngle", light.inner_cone_angle));
        LW_TRY(read_field(*spot, "outerConeAngle", light.outer_cone_angle));
        light.outer_cone_angle = std::clamp(light.outer_cone_angle, 0.F, std::numbers::pi_v<float> / 2);
        light.inner_cone_angle = std::clamp(light.inner_cone_angle, 0.F, light.outer_cone_angle);
    }
    return light;
}

}  // namespace

Result<void> read_cameras_and_lights(Document& document) {
    LW_TRY(document.read_list(document.root, "cameras", document.scene.cameras,
                              [&](const Json& object) { return read_camera(object, document.builder); }));
    const std::optional<Json> punctual = extension_of(document.root, "KHR_lights_punctual");
    if (!punctual) return {};
    return document.read_list(*punctual, "lights", document.scene.lights, read_light);
}

}  // namespace lanewise::formats::gltf
