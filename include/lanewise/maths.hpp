#pragma once
// Vectors, matrices and quaternions for graphics. They are glm's, so all of glm applies to them.
// Space is right-handed with +Y up, a camera looks along -Z, matrices are column-major, and angles are in radians.

#include <glm/common.hpp>
#include <glm/ext/matrix_clip_space.hpp>
#include <glm/ext/matrix_float3x3.hpp>
#include <glm/ext/matrix_float4x4.hpp>
#include <glm/ext/matrix_transform.hpp>
#include <glm/gtc/quaternion.hpp>

#include <cmath>
#include <limits>

namespace lanewise {

using Vector2 = glm::vec2;
using Vector3 = glm::vec3;
using Vector4 = glm::vec4;
using Matrix3 = glm::mat3;
using Matrix4 = glm::mat4;
/// Its constructor takes w first: `Quaternion(1, 0, 0, 0)` does not rotate.
using Quaternion = glm::quat;

/// Maps depth to WebGPU's 0 (near) to 1 (far). `far_plane` may be infinite.
[[nodiscard]] inline Matrix4 perspective(float vertical_angle, float aspect, float near_plane, float far_plane) {
    return std::isinf(far_plane) ? glm::infinitePerspectiveRH_ZO(vertical_angle, aspect, near_plane)
                                 : glm::perspectiveRH_ZO(vertical_angle, aspect, near_plane, far_plane);
}

/// Maps depth to WebGPU's 0 (near) to 1 (far).
[[nodiscard]] inline Matrix4 orthographic(float half_width, float half_height, float near_plane, float far_plane) {
    return glm::orthoRH_ZO(-half_width, half_width, -half_height, half_height, near_plane, far_plane);
}

/// From the world to the space of a camera at `eye`.
[[nodiscard]] inline Matrix4 look_at(Vector3 eye, Vector3 target, Vector3 up = {0, 1, 0}) {
    return glm::lookAtRH(eye, target, up);
}

/// Counter-clockwise, seen from the tip of `axis`.
[[nodiscard]] inline Quaternion rotation_about(Vector3 axis, float angle) {
    return glm::angleAxis(angle, glm::normalize(axis));
}

/// Whether the matrix turns counter-clockwise triangles clockwise, so that their front face must flip.
[[nodiscard]] inline bool mirrors(const Matrix4& matrix) { return glm::determinant(Matrix3(matrix)) < 0; }

/// Scales, then rotates, then translates.
struct Transform {
    Vector3 translation{0};
    Quaternion rotation{1, 0, 0, 0};
    Vector3 scale{1};

    [[nodiscard]] Matrix4 matrix() const {
        const Matrix3 axes = glm::mat3_cast(rotation);
        return {Vector4(axes[0] * scale.x, 0), Vector4(axes[1] * scale.y, 0), Vector4(axes[2] * scale.z, 0),
                Vector4(translation, 1)};
    }
};

/// A box along the axes. It starts empty.
struct Bounds {
    Vector3 min{std::numeric_limits<float>::infinity()};
    Vector3 max{-std::numeric_limits<float>::infinity()};

    [[nodiscard]] bool empty() const { return min.x > max.x; }
    [[nodiscard]] Vector3 centre() const { return min * 0.5f + max * 0.5f; }
    [[nodiscard]] Vector3 size() const { return max - min; }

    void add(Vector3 point) { add(Bounds{point, point}); }
    void add(const Bounds& other) {
        min = glm::min(min, other.min);
        max = glm::max(max, other.max);
    }

    /// The box around this one's image under an affine matrix.
    [[nodiscard]] Bounds transformed(const Matrix4& matrix) const {
        if (empty()) return {};
        Bounds image{Vector3(matrix[3]), Vector3(matrix[3])};
        for (int axis = 0; axis < 3; ++axis) {
            const Vector3 low = Vector3(matrix[axis]) * min[axis];
            const Vector3 high = Vector3(matrix[axis]) * max[axis];
            image.min += glm::min(low, high);
            image.max += glm::max(low, high);
        }
        return image;
    }
};

}  // namespace lanewise
