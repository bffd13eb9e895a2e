#pragma once
// How a scene is to be pictured: the flags of `render` and `view`, and what they come to.

#include "cli/command.hpp"
#include "cli/scene_flags.hpp"

namespace lanewise::cli {

struct ShotSettings {
    SceneFiles files;
    std::string size = "1280x720";
    double time = 0;
    std::string clip;
    std::string camera;
    std::string orbit;
    std::string background = "#333333";
    double exposure = 1;
    double environment_intensity = 1;
    bool no_shadows = false;
};

/// All but the scene's own path.
std::vector<Option> shot_options(ShotSettings& settings);

struct Shot {
    PictureSize size;
    float seconds;
    std::optional<gfx::Orbit::Angles> angles;
    gfx::FrameOptions frame;
};

Result<Shot> shot_of(const ShotSettings& settings);

/// Of the longest.
float duration_of(const Scene& scene, const std::vector<std::uint32_t>& clips);
Result<void> move_to(Pose& pose, const std::vector<std::uint32_t>& clips, float seconds);
/// Around all of the animation, so that pictures of different moments share a camera.
Result<Bounds> swept_bounds(Pose pose, const std::vector<std::uint32_t>& clips);
/// The scene at the shot's time. It also gives the shot its view.
Result<Pose> compose(const Scene& scene, const ShotSettings& settings, Shot& shot);

}  // namespace lanewise::cli
