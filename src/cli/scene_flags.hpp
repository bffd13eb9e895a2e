#pragma once
// What the commands that draw a scene share: their flags' values, and a start that opens the device while files load.

#include <lanewise/gfx/scene_renderer.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lanewise::cli {

struct PictureSize {
    std::uint32_t width = 0;
    std::uint32_t height = 0;

    [[nodiscard]] float aspect() const { return static_cast<float>(width) / static_cast<float>(height); }
};

/// "1920x1080".
Result<PictureSize> parse_size(std::string_view flag);
/// "YAW,PITCH" in degrees. Empty gives none.
Result<std::optional<gfx::Orbit::Angles>> parse_orbit(std::string_view flag);
/// "#RRGGBB" or "#RRGGBBAA" in sRGB, "black", "white" or "transparent". "environment" gives none.
Result<std::optional<gfx::Colour>> parse_background(std::string_view flag);

/// The clip of that name or number, or "none". Empty: the first, and each later one that moves nothing which those
/// before it move, since tools export one clip an object.
Result<std::vector<std::uint32_t>> choose_clips(const Scene& scene, std::string_view flag);
/// The first of the stage's nodes whose camera has that name or number, or which itself has that name.
Result<std::uint32_t> choose_camera(const Pose& pose, std::string_view flag);
/// Needs: the node holds a camera.
gfx::View view_from(const Pose& pose, std::uint32_t node);

struct SceneFiles {
    std::string scene;
    std::string environment;  ///< Empty: the studio.
    std::string device;       ///< Empty: LANEWISE_DEVICE if that is a WebGPU one, else the best adapter.
    bool allow_outside_files = false;
    bool scene_is_optional = false;  ///< An empty `scene` then gives one that shows nothing.
};

struct OpenScene {
    Device device;
    gfx::Environment environment;
    Scene scene;
};

Result<Device> open_drawing_device(std::string_view name);
/// These print the loader's warnings.
Result<Scene> read_scene(const SceneFiles& files);
Result<OpenScene> open_scene(const SceneFiles& files);

}  // namespace lanewise::cli
