// Shows a glTF or OBJ file in a window, lit and animated. Drag to orbit and pan, and scroll to zoom.

#include <lanewise/gfx/scene_renderer.hpp>
#include <lanewise/window.hpp>

#include <cstdio>

namespace lw = lanewise;

lw::Result<void> view(const char* path) {
    const lw::Device device = LW_TRY(lw::Device::open("webgpu"));
    const lw::Scene scene = LW_TRY(lw::load_scene(path));
    lw::Pose pose = LW_TRY(lw::Pose::create(scene));
    auto renderer = LW_TRY(lw::gfx::SceneRenderer::create(device, pose));
    lw::Window window = LW_TRY(lw::Window::open(device, {.title = path}));
    auto camera = lw::gfx::Orbit::around(pose.bounds(), window.size().aspect());
    const float loop = scene.clips.empty() ? 0 : scene.clips[0].duration;
    while (window.is_open()) {
        for (const auto& event : window.poll()) lw::steer(camera, event, window.size());
        if (loop > 0) LW_TRY(pose.sample(0, static_cast<float>(std::fmod(window.seconds(), loop))));
        LW_TRY(renderer.draw(pose, LW_TRY(window.acquire()), {.view = camera.view()}));
        LW_TRY(window.present());
    }
    return {};
}

int main(int count, char** arguments) {
    if (count != 2) {
        std::fputs("usage: model_viewer SCENE\n", stderr);
        return 2;
    }
    const lw::Result<void> outcome = view(arguments[1]);
    if (!outcome) std::fprintf(stderr, "%s\n", outcome.error().message().c_str());
    return outcome ? 0 : 1;
}
