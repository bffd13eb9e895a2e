// `lanewise render`: a scene as a PNG, with no display.

#include "cli/command.hpp"
#include "cli/shot.hpp"
#include "message/message.hpp"

#include <algorithm>
#include <memory>

namespace lanewise::cli {
namespace {

struct RenderSettings : ShotSettings {
    std::string output;
};

Result<Image> picture_of(const OpenScene& open, const RenderSettings& settings, Shot shot) {
    const Pose pose = LW_TRY(compose(open.scene, settings, shot));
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
    std::vector<Option> options{
        {.names = "SCENE", .help = "A glTF, GLB or OBJ file", .value = &settings->files.scene, .required = true},
        {.names = "-o,--output", .help = "The PNG to write", .value = &settings->output, .required = true},
    };
    options.append_range(shot_options(*settings));
    return {
        .name = "render",
        .help = "Draw a scene into a PNG, with no display",
        .options = std::move(options),
        .run = [settings] { return render_file(*settings); },
    };
}

}  // namespace lanewise::cli
