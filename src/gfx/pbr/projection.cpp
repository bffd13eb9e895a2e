#include "gfx/pbr/projection.hpp"

#include "message/message.hpp"

#include <numbers>

namespace lanewise::gfx {
namespace {

bool is_finite(const Matrix4& matrix) {
    for (int column = 0; column < 4; ++column) {
        if (glm::any(glm::isnan(matrix[column])) || glm::any(glm::isinf(matrix[column]))) return false;
    }
    return true;
}

}  // namespace

Matrix4 reversed_perspective(Vector2 slope, float near_plane, float far_plane) {
    const float ratio = near_plane / (far_plane - near_plane);
    return {{1 / slope.x, 0, 0, 0}, {0, 1 / slope.y, 0, 0}, {0, 0, ratio, -1}, {0, 0, near_plane * (1 + ratio), 0}};
}

Matrix4 reversed_orthographic(Vector2 half_size, float near_plane, float far_plane) {
    return orthographic(half_size.x, half_size.y, far_plane, near_plane);
}

Result<Projection> projection_of(const View& view, float aspect) {
    const SceneCamera& camera = view.camera;
    const Vector3 back = glm::normalize(Vector3(view.placement[2]));
    const Vector3 right = glm::normalize(glm::cross(Vector3(view.placement[1]), back));
    const Matrix3 axes(right, glm::cross(back, right), back);

    const bool is_perspective = camera.type == SceneCamera::Type::perspective;
    const Vector2 shape(aspect, 1);
    const Vector2 slope = shape * std::tan((is_perspective ? camera.vertical_angle : SceneCamera{}.vertical_angle) / 2);
    const Matrix4 lens = is_perspective
                             ? reversed_perspective(slope, camera.near_plane, camera.far_plane)
                             : reversed_orthographic(shape * camera.half_size.y, camera.near_plane, camera.far_plane);
    const Projection projection{.origin = view.placement[3],
                                .axes = axes,
                                .to_clip = lens * Matrix4(glm::transpose(axes)),
                                .sight = {axes[0] * slope.x, axes[1] * slope.y, -back},
                                .eye = is_perspective ? Vector4(0, 0, 0, 1) : Vector4(back, 0)};
    const bool has_angle = camera.vertical_angle > 0 && camera.vertical_angle < std::numbers::pi_v<float>;
    if (is_finite(projection.to_clip) && is_finite(view.placement) && camera.near_plane < camera.far_plane &&
        (!is_perspective || (has_angle && camera.near_plane > 0))) {
        return projection;
    }
    return failure(ErrorKind::invalid_argument,
                   "draw: the camera can show nothing: its angle is {}, it sees from {} to {}, and its placement must "
                   "be finite and not flat",
                   camera.vertical_angle, camera.near_plane, camera.far_plane);
}

Frustum::Frustum(const Matrix4& to_clip) {
    for (int column = 0; column < 4; ++column) {
        const Vector4 clip = to_clip[column];
        sides_[column] = clip.w + Vector4(clip.x, -clip.x, clip.y, -clip.y);
        spreads_[column] = glm::abs(sides_[column]);
    }
}

}  // namespace lanewise::gfx
