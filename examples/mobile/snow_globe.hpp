#pragma once
// All that the iOS and Android apps do, apart from talking to their systems.

#include <lanewise/buffer.hpp>
#include <lanewise/gfx/scene_renderer.hpp>
#include <lanewise/gfx/surface.hpp>

#include <memory>
#include <optional>

/// A model that a finger turns, under snow that a kernel moves. It outlives any window, so losing one loads nothing
/// again. One thread may use it at a time.
class SnowGlobe {
public:
    /// In clip space.
    struct Flake {
        float x, y, speed;
    };

    [[nodiscard]] static lanewise::Result<SnowGlobe> create(const lanewise::Device& device);

    /// In place of any earlier window. It must live until `detach`.
    [[nodiscard]] lanewise::Result<void> attach(const lanewise::gfx::NativeWindow& window);
    /// Once this returns, the window may go, and the GPU has no work left: iOS refuses any from the background.
    [[nodiscard]] lanewise::Result<void> detach();

    /// By a drag, in heights of the window.
    void turn(float rightward, float downward);

    /// For a window of that size in pixels, at a time on any steady clock. False if there is no window, or it cannot
    /// show a frame now. After an error there is no window.
    [[nodiscard]] lanewise::Result<bool> draw(std::uint32_t width, std::uint32_t height, double seconds);

private:
    /// On the heap, since its parts point at each other.
    struct Model {
        lanewise::Scene scene;
        std::optional<lanewise::Pose> pose;
        std::optional<lanewise::gfx::SceneRenderer> renderer;
        lanewise::Bounds bounds;
    };

    SnowGlobe(lanewise::Device device, std::unique_ptr<Model> model, lanewise::Buffer<Flake> flakes,
              lanewise::gfx::Pipeline flake_pipeline);

    lanewise::Result<bool> show_frame(std::uint32_t width, std::uint32_t height, float elapsed);

    lanewise::Device device_;
    std::unique_ptr<Model> model_;
    lanewise::Buffer<Flake> flakes_;
    lanewise::gfx::Pipeline flake_pipeline_;
    lanewise::gfx::Orbit::Angles angles_{.pitch = 0.2F};
    std::optional<lanewise::gfx::Surface> surface_;
    std::optional<double> last_frame_;
};
