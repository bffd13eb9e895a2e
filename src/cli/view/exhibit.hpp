#pragma once
// One scene in the viewer, with all that the user has done to it.

#include "cli/shot.hpp"
#include "cli/view/playback.hpp"
#include "cli/view/viewpoint.hpp"

#include <memory>

namespace lanewise::cli {

class Exhibit {
public:
    static Result<std::unique_ptr<Exhibit>> create(OpenScene open, const ShotSettings& settings);
    Exhibit(const Exhibit&) = delete;
    Exhibit& operator=(const Exhibit&) = delete;

    /// Whether the event changes the picture.
    Result<bool> handle(const input::Event& event, const WindowSize& window);
    /// `seconds` have passed since the last frame.
    Result<void> draw(const gfx::Texture& target, double seconds);

    [[nodiscard]] bool is_moving() const { return playback_->is_moving(); }
    [[nodiscard]] std::string caption() const;

private:
    Exhibit(Scene scene, std::string path) : scene_(std::move(scene)), path_(std::move(path)) {}
    Result<void> prepare(const OpenScene& open, const ShotSettings& settings);
    Result<void> pose_and_measure();
    Result<bool> press(std::string_view key);

    Scene scene_;
    std::string path_;
    gfx::FrameOptions frame_;
    // These refer to `scene_` and `pose_`, so they are made once this has its address.
    std::optional<Pose> pose_;
    std::optional<Playback> playback_;
    std::optional<Viewpoint> viewpoint_;
    std::optional<gfx::SceneRenderer> renderer_;
};

}  // namespace lanewise::cli
