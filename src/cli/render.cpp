// `lanewise render`: a scene as a PNG, with no display.

#include "cli/command.hpp"
#include "cli/scene_flags.hpp"
#include "message/message.hpp"

#include <algorithm>
#include <limits>
#include <memory>

namespace lanewise::cli {
namespace {

/// Moments of an animation that the picture is framed on.
constexpr int framed_moments = 24;

struct RenderSettings {
    SceneFiles files;
    std::string output;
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

Result<float> checked_amount(double value, std::string_view flag) {
    if (value >= 0 && value <= std::numeric_limits<float>::max()) return static_cast<float>(value);
    return failure(ErrorKind::invalid_argument, "{} is {}, and must be finite and not negative", flag, value);
}

Result<void> move_to(Pose& pose, const std::vector<std::uint32_t>& clips, float seconds) {
    pose.reset();
    for (const std::uint32_t clip : clips) LW_TRY(pose.apply(clip, seconds));
    pose.update();
    return {};
}

/// Around all of the animation, so that pictures of different moments share a camera.
Result<Bounds> swept_bounds(Pose pose, const std::vector<std::uint32_t>& clips) {
    const Bounds now = pose.bounds();
    float duration = 0;
    for (const std::uint32_t clip : clips) duration = std::max(duration, pose.scene().clips[clip].duration);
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

struct Shot {
    PictureSize size;
    float seconds;
    std::optional<gfx::Orbit::Angles> angles;
    gfx::FrameOptions frame;
};

Result<Shot> shot_of(const RenderSettings& settings) {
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

Result<Image> picture_of(const OpenScene& open, const RenderSettings& settings, Shot shot) {
    const std::vector<std::uint32_t> clips = LW_TRY(choose_clips(open.scene, settings.clip));
    Pose pose = LW_TRY(Pose::create(open.scene));
    LW_TRY(move_to(pose, clips, shot.seconds));
    if (settings.camera.empty()) {
        shot.frame.view = gfx::Orbit::around(LW_TRY(swept_bounds(pose, clips)), shot.size.aspect(), shot.angles).view();
    } else {
        shot.frame.view = LW_TRY(choose_camera(pose, settings.camera));
    }
    gfx::SceneRenderer renderer = LW_TRY(gfx::SceneRenderer::create(
        open.device, pose, {.environment = open.environment, .shadows = !settings.no_shadows}));
    return renderer.picture(pose, shot.size.width, shot.size.height, shot.frame);
}

Result<void> render_file(const RenderSettings& settings) {
    const Shot shot = LW_TRY(shot_of(settings));
    const OpenScene open = LW_TRY(open_scene(settings.files));
    if (const std::uint32_t most = gfx::max_texture_side(open.device);
        std::max(shot.size.width, shot.size.height) > most) {
        return failure(ErrorKind::invalid_argument, "--size is {}, and {} draws {} pixels along a side at most",
                       settings.size, open.device.info().name, most);
    }
    const Result<Image> picture = picture_of(open, settings, shot);
    if (!picture) return failure(picture.error().kind(), "{}: {}", settings.files.scene, picture.error().message());
    return save_png(*picture, settings.output);
}

}  // namespace

Command render_command() {
    const auto settings = std::make_shared<RenderSettings>();
    return {
        .name = "render",
        .help = "Draw a scene into a PNG, with no display",
        .options =
            {
                {.names = "SCENE",
                 .help = "A glTF, GLB or OBJ file",
                 .value = &settings->files.scene,
                 .required = true},
                {.names = "-o,--output", .help = "The PNG to write", .value = &settings->output, .required = true},
                {.names = "--size", .help = "WIDTHxHEIGHT in pixels", .value = &settings->size},
                {.names = "--time",
                 .help = "Seconds into the animation, which holds its last pose",
                 .value = &settings->time},
                {.names = "--clip",
                 .help = "A clip's name or number, or none; by default the first, and all that move other things",
                 .value = &settings->clip},
                {.names = "--camera",
                 .help = "The name or number of one of the scene's cameras; by default the scene is framed",
                 .value = &settings->camera},
                {.names = "--orbit",
                 .help = "YAW,PITCH in degrees to frame the scene from; by default its front",
                 .value = &settings->orbit},
                {.names = "--background",
                 .help = "#RRGGBB, #RRGGBBAA, black, white, transparent or environment",
                 .value = &settings->background},
                {.names = "--env",
                 .help = "A panorama to light the scene, such as an .hdr file; by default a studio",
                 .value = &settings->files.environment},
                {.names = "--env-intensity",
                 .help = "Multiplies the environment's light",
                 .value = &settings->environment_intensity},
                {.names = "--exposure", .help = "Multiplies all light", .value = &settings->exposure},
                {.names = "--no-shadows", .help = "The scene's own lights cast none", .value = &settings->no_shadows},
                {.names = "--allow-outside-files",
                 .help = "Let the scene name files outside its folder",
                 .value = &settings->files.allow_outside_files},
                {.names = "--device",
                 .help = "webgpu[:N]; by default a GPU, or else lavapipe",
                 .value = &settings->files.device},
            },
        .run = [settings] { return render_file(*settings); },
    };
}

}  // namespace lanewise::cli
