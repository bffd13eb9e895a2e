#pragma once
// Where a scene is seen from.

#include <lanewise/maths.hpp>
#include <lanewise/scene.hpp>

#include <optional>

namespace lanewise::gfx {

/// For a camera of the scene: `{pose.world_matrices()[node], scene.cameras[*scene.nodes[node].camera]}`.
struct View {
    Matrix4 placement{1};  ///< From the camera's space to the world. Any scale is ignored.
    SceneCamera camera;
};

/// A camera that looks at a point, with +Y up.
struct Orbit {
    struct Angles {
        float yaw = 0;    ///< 0 looks from +Z, and a quarter turn from +X.
        float pitch = 0;  ///< A quarter turn looks from above.
    };

    Vector3 target{0};
    float distance = 1;
    Angles angles;
    float vertical_angle = 0.785398163F;

    /// As near as leaves a margin around `bounds`, in a picture of that width over height. By default it looks from
    /// the front, or obliquely at what is flat and would be seen edge-on.
    [[nodiscard]] static Orbit around(const Bounds& bounds, float aspect, std::optional<Angles> angles = std::nullopt);

    [[nodiscard]] View view() const;
};

}  // namespace lanewise::gfx
