#include "snow_globe.hpp"

#include <lanewise/gfx.hpp>
#include <lanewise/lanewise.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>
#include <utility>
#include <vector>

namespace lw = lanewise;
namespace gfx = lanewise::gfx;

namespace {

constexpr unsigned char model_file[] = {
#embed "tree.obj"
};
constexpr gfx::Colour night{0, 0, 0.05F};
constexpr double longest_step_seconds = 0.1;

void fall(lw::Index i, lw::Disjoint<SnowGlobe::Flake> flakes, float seconds) {
    const auto wrapped = [](float place) { return place - 2 * std::floor((place + 1) / 2); };
    const SnowGlobe::Flake flake = flakes[i];
    const float wind = 0.05F * std::sin(6 * flake.y + 90 * flake.speed);
    flakes[i] = {wrapped(flake.x + wind * seconds), wrapped(flake.y - flake.speed * seconds), flake.speed};
}

// Faster flakes are nearer, and so larger.
constexpr const char* flake_shader = R"(
@group(0) @binding(0) var<uniform> scale: vec2f;

@vertex fn place(@builtin(vertex_index) index: u32, @location(0) flake: vec3f) -> @builtin(position) vec4f {
    let corner = array(vec2f(0, -1), vec2f(1, 0), vec2f(-1, 0), vec2f(0, 1))[index];
    return vec4f(flake.xy + corner * scale * flake.z * 0.04, 0, 1);
}
@fragment fn shade() -> @location(0) vec4f { return vec4f(1); }
)";

std::vector<SnowGlobe::Flake> scattered_flakes() {
    std::minstd_rand random;
    std::uniform_real_distribution<float> place(-1, 1);
    std::uniform_real_distribution<float> speed(0.1F, 0.35F);
    std::vector<SnowGlobe::Flake> flakes(600);
    for (SnowGlobe::Flake& flake : flakes) flake = {place(random), place(random), speed(random)};
    return flakes;
}

}  // namespace

SnowGlobe::SnowGlobe(lw::Device device, std::unique_ptr<Model> model, lw::Buffer<Flake> flakes,
                     gfx::Pipeline flake_pipeline)
    : device_(std::move(device)),
      model_(std::move(model)),
      flakes_(std::move(flakes)),
      flake_pipeline_(std::move(flake_pipeline)) {}

lw::Result<SnowGlobe> SnowGlobe::create(const lw::Device& device) {
    auto model = std::make_unique<Model>();
    model->scene = LW_TRY(lw::load_scene(std::as_bytes(std::span(model_file)), "the app's model"));
    model->pose = LW_TRY(lw::Pose::create(model->scene));
    model->renderer = LW_TRY(gfx::SceneRenderer::create(device, *model->pose));
    model->bounds = model->pose->bounds();

    const gfx::PipelineOptions options{
        .vertices = {{.attributes = {{gfx::VertexFormat::float32x3}}, .per_instance = true}},
        .topology = gfx::Topology::triangle_strip};
    gfx::Pipeline pipeline = LW_TRY(gfx::Pipeline::compile(device, flake_shader, options));
    lw::Buffer<Flake> flakes = LW_TRY(device.upload(scattered_flakes()));
    return SnowGlobe(device, std::move(model), std::move(flakes), std::move(pipeline));
}

lw::Result<void> SnowGlobe::attach(const gfx::NativeWindow& window) {
    LW_TRY(detach());
    surface_ = LW_TRY(gfx::Surface::create(device_, window));
    return {};
}

lw::Result<void> SnowGlobe::detach() {
    const lw::Result<void> finished = device_.wait();
    surface_.reset();
    last_frame_.reset();
    return finished;
}

void SnowGlobe::turn(float rightward, float downward) {
    constexpr float half_turn = std::numbers::pi_v<float>;
    angles_.yaw = std::remainder(angles_.yaw - rightward * half_turn, 2 * half_turn);
    angles_.pitch = std::clamp(angles_.pitch + downward * half_turn, -half_turn / 2, half_turn / 2);
}

lw::Result<bool> SnowGlobe::draw(std::uint32_t width, std::uint32_t height, double seconds) {
    if (!surface_ || width == 0 || height == 0) return false;
    const double elapsed = seconds - std::exchange(last_frame_, seconds).value_or(seconds);
    lw::Result<bool> shown =
        show_frame(width, height, static_cast<float>(std::clamp(elapsed, 0.0, longest_step_seconds)));
    if (!shown) surface_.reset();
    return shown;
}

lw::Result<bool> SnowGlobe::show_frame(std::uint32_t width, std::uint32_t height, float elapsed) {
    const gfx::Texture frame = LW_TRY(surface_->acquire(width, height));
    const lw::Vector2 size(width, height);
    const gfx::View view = gfx::Orbit::around(model_->bounds, size.x / size.y, angles_).view();
    LW_TRY(model_->renderer->draw(*model_->pose, frame, {.view = view, .background = night}));

    if (elapsed > 0) LW_TRY(device_.launch(flakes_.size(), lw::kernel<fall>, flakes_, elapsed));
    const lw::Vector2 scale = std::min(size.x, size.y) / size;
    const gfx::Draw snow{.pipeline = flake_pipeline_,
                         .bindings = {LW_TRY(flake_pipeline_.bind({gfx::Binding::uniform(scale)}))},
                         .vertices = {flakes_},
                         .count = 4,
                         .instances = static_cast<std::uint32_t>(flakes_.size())};
    LW_TRY(gfx::render(device_.stream(), {.colours = {{.texture = frame, .clear = std::nullopt}}, .draws = {snow}}));
    return surface_->present();
}
