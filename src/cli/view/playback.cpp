#include "cli/view/playback.hpp"

#include "cli/shot.hpp"
#include "message/message.hpp"

#include <algorithm>
#include <cmath>

namespace lanewise::cli {

Playback::Playback(const Scene& scene, const std::vector<std::uint32_t>& first, double seconds)
    : scene_(scene), seconds_(seconds) {
    if (const auto together = choose_clips(scene, ""); together && together->size() > 1) choices_.push_back(*together);
    for (std::uint32_t clip = 0; clip < scene.clips.size(); ++clip) choices_.push_back({clip});
    choices_.emplace_back();
    chosen_ = std::ranges::find(choices_, first) - choices_.begin();
}

void Playback::step(int direction) {
    chosen_ = (chosen_ + choices_.size() + direction) % choices_.size();
    seconds_ = 0;
}

void Playback::advance(double seconds) {
    if (is_moving()) seconds_ = std::fmod(seconds_ + seconds, duration_of(scene_, clips()));
}

bool Playback::is_moving() const { return !is_paused_ && duration_of(scene_, clips()) > 0; }

std::string Playback::caption() const {
    if (clips().empty()) return scene_.clips.empty() ? "" : "rest pose";
    const std::string_view state = is_paused_ ? ", paused" : "";
    if (clips().size() > 1) return text("{} clips{}", clips().size(), state);
    const std::string& name = scene_.clips[clips().front()].name;
    return text("clip {}{}", name.empty() ? text("{}", clips().front()) : name, state);
}

}  // namespace lanewise::cli
