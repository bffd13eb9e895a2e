#pragma once
// Draws scenes with glTF's physically based shading. Link lanewise::gfx.

#include <lanewise/device.hpp>
#include <lanewise/gfx/environment.hpp>
#include <lanewise/gfx/pass.hpp>
#include <lanewise/gfx/texture.hpp>
#include <lanewise/gfx/view.hpp>
#include <lanewise/scene.hpp>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>

namespace lanewise::gfx {

struct RendererOptions {
    std::optional<Environment> environment;  ///< By default the studio.
    std::uint32_t samples = 4;               ///< 1, or 4 for MSAA.
    std::uint16_t anisotropy = 8;            ///< Of textures whose filters are all linear; from 1 to 16.
    bool shadows = true;                     ///< From the scene's own lights.
    /// A mesh that needs a larger buffer than this, or than the device allows, is drawn in parts.
    std::size_t max_buffer_bytes = std::numeric_limits<std::size_t>::max();
};

enum class ToneMapping : std::uint8_t { pbr_neutral, none };

struct FrameOptions {
    /// By default `Orbit::around` the pose's bounds. Those take time to find, so give a view when animating.
    std::optional<View> view;
    /// Shown as it is, with no tone mapping. With none, the environment is shown.
    std::optional<Colour> background = Colour{0.0331F, 0.0331F, 0.0331F};
    float exposure = 1;  ///< Multiplies all light.
    float environment_intensity = 1;
    ToneMapping tone_mapping = ToneMapping::pbr_neutral;
};

/// A stage's meshes, materials and lights on a `webgpu` device. One thread may use it at a time.
class SceneRenderer {
public:
    /// Uploads what the pose's stage shows. The scene must outlive the renderer, at the same address and with the
    /// same structure. Later changes to its lights are seen, and those to its meshes and materials are not.
    [[nodiscard]] static Result<SceneRenderer> create(const Device& device, const Pose& pose,
                                                      const RendererOptions& options = {});

    /// Queues a frame on the default stream, compiling any pipeline that it is the first to need. `pose` is of the
    /// same stage. `target` has any size, and a colour format that can be blended: one of floats gets linear light,
    /// and any other sRGB. Its alpha is premultiplied.
    [[nodiscard]] Result<void> draw(const Pose& pose, const Texture& target, const FrameOptions& options = {});
    /// Draws a frame and waits for it: sRGB in 8 bits, ready for `save_png`.
    [[nodiscard]] Result<Image> picture(const Pose& pose, std::uint32_t width, std::uint32_t height,
                                        const FrameOptions& options = {});

    SceneRenderer(SceneRenderer&&) noexcept;
    SceneRenderer& operator=(SceneRenderer&&) noexcept;
    ~SceneRenderer();

private:
    class State;
    explicit SceneRenderer(std::unique_ptr<State> state);

    std::unique_ptr<State> state_;
};

}  // namespace lanewise::gfx
