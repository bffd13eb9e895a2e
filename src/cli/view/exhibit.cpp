#include "cli/view/exhibit.hpp"

#include "message/message.hpp"

#include <utility>

namespace lanewise::cli {

Result<std::unique_ptr<Exhibit>> Exhibit::create(OpenScene open, const ShotSettings& settings) {
    std::unique_ptr<Exhibit> exhibit(new Exhibit(std::exchange(open.scene, {}), settings.files.scene));
    const Result<void> prepared = exhibit->prepare(open, settings);
    if (prepared) return exhibit;
    return failure(prepared.error().kind(), "{}: {}", settings.files.scene, prepared.error().message());
}

Result<void> Exhibit::prepare(const OpenScene& open, const ShotSettings& settings) {
    const Shot shot = LW_TRY(shot_of(settings));
    frame_ = shot.frame;
    pose_ = LW_TRY(Pose::create(scene_));
    playback_.emplace(scene_, LW_TRY(choose_clips(scene_, settings.clip)), shot.seconds);
    std::optional<std::uint32_t> camera;
    if (!settings.camera.empty()) camera = LW_TRY(choose_camera(*pose_, settings.camera));
    viewpoint_.emplace(*pose_, shot.angles, camera);
    LW_TRY(pose_and_measure());
    renderer_ = LW_TRY(gfx::SceneRenderer::create(open.device, *pose_,
                                                  {.environment = open.environment, .shadows = !settings.no_shadows}));
    return {};
}

Result<void> Exhibit::pose_and_measure() {
    LW_TRY(move_to(*pose_, playback_->clips(), playback_->seconds()));
    viewpoint_->set_bounds(LW_TRY(swept_bounds(*pose_, playback_->clips())));
    return {};
}

Result<bool> Exhibit::press(std::string_view key) {
    if (key == "f") {
        viewpoint_->reframe();
    } else if (key == "home") {
        viewpoint_->reset();
    } else if (key == "c") {
        viewpoint_->next_camera();
    } else if (key == "space") {
        playback_->toggle_pause();
    } else if (key == "n" || key == "p") {
        playback_->step(key == "n" ? 1 : -1);
        LW_TRY(pose_and_measure());
    } else {
        return false;
    }
    return true;
}

Result<bool> Exhibit::handle(const input::Event& event, const WindowSize& window) {
    if (viewpoint_->steer(event, window)) return true;
    const auto* key = std::get_if<input::Key>(&event);
    if (key == nullptr || !key->pressed || key->repeated || key->modifiers.control || key->modifiers.alt) return false;
    return press(key->name);
}

Result<void> Exhibit::draw(const gfx::Texture& target, double seconds) {
    if (playback_->is_moving()) {
        playback_->advance(seconds);
        LW_TRY(move_to(*pose_, playback_->clips(), playback_->seconds()));
    }
    frame_.view = viewpoint_->view(PictureSize{target.info().width, target.info().height}.aspect());
    const Result<void> drawn = renderer_->draw(*pose_, target, frame_);
    if (drawn) return {};
    return failure(drawn.error().kind(), "{}: {}", path_, drawn.error().message());
}

std::string Exhibit::caption() const {
    std::string caption = path_.empty() ? "Drop a scene here" : std::filesystem::path(path_).filename().string();
    for (const std::string& part : {playback_->caption(), viewpoint_->caption()}) {
        if (!part.empty()) caption += " - " + part;
    }
    return caption;
}

}  // namespace lanewise::cli
