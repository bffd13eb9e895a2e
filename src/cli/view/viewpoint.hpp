#pragma once
// Where the viewer looks from: a camera that the user steers, or one of the scene's.

#include <lanewise/gfx/view.hpp>
#include <lanewise/window.hpp>

#include <optional>
#include <string>
#include <vector>

namespace lanewise::cli {

class Viewpoint {
public:
    /// `camera` is a node of the pose's stage that holds one.
    Viewpoint(const Pose& pose, std::optional<gfx::Orbit::Angles> angles, std::optional<std::uint32_t> camera);

    /// What is framed from now on.
    void set_bounds(const Bounds& bounds) { bounds_ = bounds; }
    /// Frames the bounds from the present side, or from the first.
    void reframe();
    void reset();
    void next_camera();
    /// Whether the event moved the camera. One of the scene's is left where it stands, and the user goes on from there.
    bool steer(const input::Event& event, const WindowSize& window);

    [[nodiscard]] gfx::View view(float aspect) const;
    /// Empty for the user's camera.
    [[nodiscard]] std::string caption() const;

private:
    [[nodiscard]] gfx::Orbit orbit(float aspect) const;

    const Pose& pose_;
    Bounds bounds_;
    std::optional<gfx::Orbit::Angles> first_angles_;
    std::optional<gfx::Orbit::Angles> angles_;
    std::optional<gfx::Orbit> steered_;  ///< With none, the bounds are framed anew for each shape of window.
    std::vector<std::uint32_t> camera_nodes_;
    std::size_t camera_;  ///< An index of `camera_nodes_`, or its size for the user's camera.
};

}  // namespace lanewise::cli
