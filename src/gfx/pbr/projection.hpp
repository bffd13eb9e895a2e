#pragma once
// Depth is reversed, from 1 at the near plane to 0 at the far one, where a float has most of its values.

#include <lanewise/gfx/view.hpp>
#include <lanewise/result.hpp>

namespace lanewise::gfx {

/// A camera, for places that are relative to it.
struct Projection {
    Vector3 origin;  ///< In the world.
    Matrix3 axes;    ///< Right, up and back.
    Matrix4 to_clip;
    Matrix3 sight;  ///< From (x, y, 1) in clip space to the direction that is seen there.
    Vector4 eye;    ///< (0, 0, 0, 1), or the direction towards an orthographic camera and 0.
};

/// Refuses a camera that can show nothing.
Result<Projection> projection_of(const View& view, float aspect);

/// `slope` is the tangent of half the angle, across and up. `far_plane` may be infinite.
Matrix4 reversed_perspective(Vector2 slope, float near_plane, float far_plane);
Matrix4 reversed_orthographic(Vector2 half_size, float near_plane, float far_plane);

/// The four sides of what a matrix shows.
class Frustum {
public:
    explicit Frustum(const Matrix4& to_clip);

    [[nodiscard]] bool touches(Vector3 centre, Vector3 half_size) const {
        const Vector4 reach = sides_ * Vector4(centre, 1) + spreads_ * Vector4(half_size, 0);
        return !(reach.x < 0 || reach.y < 0 || reach.z < 0 || reach.w < 0);
    }

private:
    Matrix4 sides_;  ///< A plane in each row.
    Matrix4 spreads_;
};

}  // namespace lanewise::gfx
