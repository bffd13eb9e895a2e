#include "cli/shot.hpp"

#include "message/message.hpp"

#include <algorithm>
#include <limits>

namespace lanewise::cli {
namespace {

/// Moments of an animation that the picture is framed on.
constexpr int framed_moments = 24;

Result<float> checked_amount(double value, std::string_view flag) {
    if (value >= 0 && value <= std::numeric_limits<float>::max()) return static_cast<float>(value);
    return failure(ErrorKind::invalid_argument, "{} is {}, and must be finite and not negative", flag, value);
}

}  // namespace

std::vector<Option> shot_options(ShotSettings& settings) {
    return {
        {.names = "--size", .help = "WIDTHxHEIGHT of the picture", .value = &settings.size},
        {.names = "--time", .help = "Seconds into the animation", .value = &settings.time},
        {.names = "--clip",
         .help = "A clip's name or number, or none; by default the first, and all that move other things",
         .value = &settings.clip},
        {.names = "--camera",
         .help = "The name or number of one of the scene's cameras; by default the scene is framed",
         .value = &settings.camera},
        {.names = "--orbit",
         .help = "YAW,PITCH in degrees to frame the scene from; by default its front",
         .value = &settings.orbit},
        {.names = "--background",
         .help = "#RRGGBB, #RRGGBBAA, black, white, transparent or environment",
         .value = &settings.background},
        {.names = "--env",
         .help = "A panorama to light the scene, such as an .hdr file; by default a studio",
         .value = &settings.files.environment},
        {.names = "--env-intensity",
         .help = "Multiplies the environment's light",
         .value = &settings.environment_intensity},
        {.names = "--exposure", .help = "Multiplies all light", .value = &settings.exposure},
        {.names = "--no-shadows", .help = "The scene's own lights cast none", .value = &settings.no_shadows},
        {.names = "--allow-outside-files",
         .help = "Let the scene name files outside its folder",
         .value = &settings.files.allow_outside_files},
        {.names = "--device",
         .help = "webgpu[:N]; by default a GPU, or else lavapipe",
         .value = &settings.files.device},
    };
}

Result<Shot> shot_of(const ShotSettings& settings) {
    if (!settings.camera.empty() && !settings.orbit.empty()) {
        return failure(ErrorKind::invalid_argument, "--camera and --orbit both place the camera; give one");
    }
    Shot shot{LW_TRY(parse_size(settings.size)), LW_TRY(checked_amount(settings.time, "--time")),
              LW_TRY(parse_orbit(settings.orbit))};
    shot.frame.background = LW_TRY(parse_background(settings.background));
    shot.frame.exposure = LW_TRY(checked_amount(settings.exposure, "--exposure"));
    shot.frame.environment_intensity = LW_TRY(checked_amount(settings.environment_intensity, "--env-intensity"));
    return shot;
}

float duration_of(const Scene& scene, const std::vector<std::uint32_t>& clips) {
    float duration = 0;
    for (const std::uint32_t clip : clips) duration = std::max(duration, scene.clips[clip].duration);
    return duration;
}

Result<void> move_to(Pose& pose, const std::vector<std::uint32_t>& clips, float seconds) {
    pose.reset();
    for (const std::uint32_t clip : clips) LW_TRY(pose.apply(clip, seconds));
    pose.update();
    return {};
}

Result<Bounds> swept_bounds(Pose pose, const std::vector<std::uint32_t>& clips) {
    const Bounds now = pose.bounds();
    const float duration = duration_of(pose.scene(), clips);
    if (duration == 0 || now.empty()) return now;
    Bounds swept;
    for (int moment = 0; moment <= framed_moments; ++moment) {
        LW_TRY(move_to(pose, clips, duration * static_cast<float>(moment) / framed_moments));
        swept.add(pose.bounds());
    }
    // The picture's margin takes a little of what falls between those moments.
    const Vector3 beyond = glm::max(swept.min - now.min, now.max - swept.max);
    if (std::max({beyond.x, beyond.y, beyond.z}) > 0.02F * glm::length(swept.size())) swept.add(now);
    return swept;
}

Result<Pose> compose(const Scene& scene, const ShotSettings& settings, Shot& shot) {
    const std::vector<std::uint32_t> clips = LW_TRY(choose_clips(scene, settings.clip));
    Pose pose = LW_TRY(Pose::create(scene));
    LW_TRY(move_to(pose, clips, shot.seconds));
    if (settings.camera.empty()) {
        shot.frame.view = gfx::Orbit::around(LW_TRY(swept_bounds(pose, clips)), shot.size.aspect(), shot.angles).view();
    } else {
        shot.frame.view = view_from(pose, LW_TRY(choose_camera(pose, settings.camera)));
    }
    return pose;
}

}  // namespace lanewise::cli
