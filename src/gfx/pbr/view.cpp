#include <lanewise/gfx/view.hpp>

#include <algorithm>

namespace lanewise::gfx {
namespace {

/// Of the picture's width or height, whichever the scene fills first.
constexpr float filled_share = 0.9F;
/// Depth is reversed and in floats, so a near plane this close costs no precision.
constexpr float near_share = 1e-3F;

Matrix3 axes_of(Orbit::Angles angles) {
    return glm::mat3_cast(rotation_about({0, 1, 0}, angles.yaw) * rotation_about({1, 0, 0}, -angles.pitch));
}

Orbit::Angles revealing_angles(Vector3 size) {
    constexpr float flat_share = 0.02F;
    constexpr float oblique = 0.8F;
    return {.yaw = size.x < flat_share * size.z ? oblique : 0, .pitch = size.y < flat_share * size.z ? oblique : 0};
}

}  // namespace

Orbit Orbit::around(const Bounds& bounds, float aspect, std::optional<Angles> angles) {
    if (bounds.empty()) return {.angles = angles.value_or(Angles{})};
    const Vector3 half = bounds.max * 0.5F - bounds.min * 0.5F;
    Orbit orbit{.target = bounds.centre(), .distance = 0, .angles = angles.value_or(revealing_angles(half))};
    const Matrix3 axes = axes_of(orbit.angles);
    const Vector2 slope = Vector2(aspect, 1) * std::tan(orbit.vertical_angle / 2) * filled_share;
    for (int corner = 0; corner < 8; ++corner) {
        const Vector3 signs(corner & 1 ? 1 : -1, corner & 2 ? 1 : -1, corner & 4 ? 1 : -1);
        const Vector3 seen = (half * signs) * axes;
        const float needed = std::max({std::abs(seen.x) / slope.x, std::abs(seen.y) / slope.y, 0.1F * seen.z});
        orbit.distance = std::max(orbit.distance, seen.z + needed);
    }
    if (orbit.distance == 0) orbit.distance = 1;
    return orbit;
}

View Orbit::view() const {
    Matrix4 placement(axes_of(angles));
    placement[3] = Vector4(target + Vector3(placement[2]) * distance, 1);
    return {placement, {.vertical_angle = vertical_angle, .near_plane = distance * near_share}};
}

}  // namespace lanewise::gfx
