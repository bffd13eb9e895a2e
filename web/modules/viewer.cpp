// What viewer.js calls. The page shows one scene at a time.

#include <lanewise/gfx.hpp>
#include <lanewise/gfx/scene_renderer.hpp>
#include <lanewise/window.hpp>

#include "binding.hpp"
#include "cli/shot.hpp"

#include <memory>

namespace lanewise::web {
namespace {

/// It stays in place, since the pose and the renderer refer to its scene.
struct Exhibit {
    Scene scene;
    std::optional<Pose> pose;
    std::vector<std::uint32_t> clips;
    Bounds bounds;
    std::optional<gfx::Orbit> orbit;  ///< Absent until the next frame, which knows its shape.
    std::optional<gfx::SceneRenderer> renderer;
};

std::unique_ptr<Exhibit> shown;
std::optional<gfx::Surface> surface;
gfx::Texture frame;  ///< Where there is no surface.

/// Needs no GPU. A file that is refused leaves the last scene in place.
Answer open(std::string path) {
    // The only files that exist here are those that the user gave.
    auto exhibit = std::make_unique<Exhibit>(LW_CO_TRY(load_scene(path, {.allow_outside_files = true})));
    const Scene& scene = exhibit->scene;
    Pose& pose = exhibit->pose.emplace(LW_CO_TRY(Pose::create(scene)));
    exhibit->clips = LW_CO_TRY(cli::choose_clips(scene, ""));
    LW_CO_TRY(cli::move_to(pose, exhibit->clips, 0));
    exhibit->bounds = LW_CO_TRY(cli::swept_bounds(pose, exhibit->clips));

    val facts = val::object();
    facts.set("triangles", static_cast<double>(pose.triangle_count()));
    facts.set("seconds", cli::duration_of(scene, exhibit->clips));
    facts.set("warnings", val::array(scene.warnings));
    shown = std::move(exhibit);
    co_return facts;
}

Result<void> draw_into(const Device& device, const gfx::Texture& target, float seconds) {
    const cli::PictureSize size{target.info().width, target.info().height};
    if (!shown->renderer) shown->renderer = LW_TRY(gfx::SceneRenderer::create(device, *shown->pose));
    if (!shown->orbit) shown->orbit = gfx::Orbit::around(shown->bounds, size.aspect());
    LW_TRY(cli::move_to(*shown->pose, shown->clips, seconds));
    return shown->renderer->draw(*shown->pose, target, {.view = shown->orbit->view()});
}

/// Settles once the frame is drawn: with nothing if it is on the canvas, and else with its pixels.
Answer draw(std::string canvas, unsigned width, unsigned height, float seconds) {
    if (!shown || width == 0 || height == 0) co_return val::undefined();
    const Device device = LW_CO_TRY(Device::open());
    // Chromium may destroy a software device that draws on a canvas, and such a one is cheap to read.
    if (device.info().is_software) {
        if (frame.info().width != width || frame.info().height != height)
            frame = LW_CO_TRY(gfx::Texture::create(device, {width, height, gfx::Format::rgba8_srgb}));
        LW_CO_TRY(draw_into(device, frame, seconds));
        const auto pixels = LW_CO_TRY(co_await frame.read_async<std::uint8_t>());
        co_return val::global("Uint8ClampedArray").new_(emscripten::typed_memory_view(pixels.size(), pixels.data()));
    }
    if (!surface) surface = LW_CO_TRY(gfx::Surface::create(device, gfx::HtmlCanvas{canvas}));
    LW_CO_TRY(draw_into(device, LW_CO_TRY(surface->acquire(width, height)), seconds));
    std::ignore = LW_CO_TRY(surface->present());
    LW_CO_TRY(co_await device.wait_async());
    co_return val::undefined();
}

void steer_by(const input::Event& event, unsigned height = 1) {
    if (shown && shown->orbit) steer(*shown->orbit, event, {.height = height});
}

void drag(float across, float down, unsigned height, bool pans) {
    steer_by(input::Motion{.change = {across, down}, .left = !pans, .right = pans}, height);
}

void zoom(float notches) { steer_by(input::Wheel{.notches = {0, notches}}); }
void press(std::string key, bool shift) { steer_by(input::Key{.name = std::move(key), .modifiers = {shift}}); }

void frame_all() {
    if (shown) shown->orbit.reset();
}

EMSCRIPTEN_BINDINGS(viewer) {
    expose<describe_device>("describeDevice");
    expose<open>("open");
    expose<draw>("draw");
    emscripten::function("drag", &drag);
    emscripten::function("zoom", &zoom);
    emscripten::function("press", &press);
    emscripten::function("frameAll", &frame_all);
}

}  // namespace
}  // namespace lanewise::web
