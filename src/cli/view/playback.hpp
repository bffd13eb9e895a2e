#pragma once
// Which of a scene's clips play, and how far they have come. They loop together, so those of one action keep in step.

#include <lanewise/scene.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace lanewise::cli {

class Playback {
public:
    /// The choices are the default clips together, each clip alone, and none. `first` is one of them.
    Playback(const Scene& scene, const std::vector<std::uint32_t>& first, double seconds);

    /// Starts the next choice, or for -1 the one before.
    void step(int direction);
    void toggle_pause() { is_paused_ = !is_paused_; }
    void advance(double seconds);

    [[nodiscard]] const std::vector<std::uint32_t>& clips() const { return choices_[chosen_]; }
    [[nodiscard]] float seconds() const { return static_cast<float>(seconds_); }
    [[nodiscard]] bool is_moving() const;
    /// Empty for a scene with no clips.
    [[nodiscard]] std::string caption() const;

private:
    const Scene& scene_;
    std::vector<std::vector<std::uint32_t>> choices_;
    std::size_t chosen_ = 0;
    double seconds_;
    bool is_paused_ = false;
};

}  // namespace lanewise::cli
