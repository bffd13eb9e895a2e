// Pictures of scenes, framed and posed as the `render` command does it.

#include "cli/shot.hpp"
#include "native/devices.hpp"

#include <mutex>

namespace lanewise::python {
namespace {

/// The renderer refers to the scene, and is for one thread at a time.
struct Studio {
    cli::OpenScene open;
    bool has_shadows;
    std::mutex mutex;
    std::optional<gfx::SceneRenderer> renderer;
};

Result<Image> photograph(Studio& studio, const cli::ShotSettings& settings) {
    const std::scoped_lock lock(studio.mutex);
    const cli::OpenScene& open = studio.open;
    cli::Shot shot = LW_TRY(cli::shot_of(settings));
    const Pose pose = LW_TRY(cli::compose(open.scene, settings, shot));
    if (!studio.renderer) {
        studio.renderer = LW_TRY(gfx::SceneRenderer::create(
            open.device, pose, {.environment = open.environment, .shadows = studio.has_shadows}));
    }
    return studio.renderer->picture(pose, shot.size.width, shot.size.height, shot.frame);
}

/// Python has the shared handle, so that work which Ctrl-C leaves behind needs no GIL to let go of it.
struct SceneHandle {
    std::shared_ptr<Studio> studio;
};

}  // namespace

void bind_scenes(nb::module_& module) {
    using Words = const std::string&;
    nb::class_<SceneHandle>(module, "Scene")
        .def(nb::new_([](const std::filesystem::path& path, Words environment, Words device, bool allows_outside_files,
                         bool has_shadows) {
                 const cli::SceneFiles files{path, environment, device, allows_outside_files};
                 return SceneHandle{
                     std::make_shared<Studio>(interruptibly([files] { return cli::open_scene(files); }), has_shadows)};
             }),
             "path"_a, "environment"_a, "device"_a, "allows_outside_files"_a, "has_shadows"_a)
        .def("clips",
             [](const SceneHandle& self) {
                 std::vector<std::pair<nb::bytes, float>> clips;
                 for (const auto& clip : self.studio->open.scene.clips)
                     clips.emplace_back(nb::bytes(clip.name.data(), clip.name.size()), clip.duration);
                 return clips;
             })
        .def(
            "render",
            [](const SceneHandle& self, Words size, double time, Words clip, Words camera, Words orbit,
               Words background, double exposure) {
                const cli::ShotSettings settings{{}, size, time, clip, camera, orbit, background, exposure};
                const Image image =
                    interruptibly([settings, studio = self.studio] { return photograph(*studio, settings); });
                return nb::bytearray(image.pixels.data(), image.pixels.size());
            },
            "size"_a, "time"_a, "clip"_a, "camera"_a, "orbit"_a, "background"_a, "exposure"_a);
}

}  // namespace lanewise::python
