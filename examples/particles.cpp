// A C++ kernel carries particles along the Lorenz attractor, and a render pass draws that same buffer, with no copy.
// It opens a window. Given a path, or with no display, it writes a PNG instead.

#include <lanewise/gfx.hpp>
#include <lanewise/lanewise.hpp>
#include <lanewise/window.hpp>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <random>
#include <utility>
#include <vector>

namespace lw = lanewise;
namespace gfx = lanewise::gfx;

struct Particle {
    float x, y, z, speed;
};

/// A thread can touch only its own particle, so there is no race.
void advance(lw::Index i, lw::Disjoint<Particle> particles, int steps) {
    constexpr float step = 0.002F;
    Particle at = particles[i];
    for (int done = 0; done < steps; ++done) {
        const float dx = 10 * (at.y - at.x);
        const float dy = at.x * (28 - at.z) - at.y;
        const float dz = at.x * at.y - at.z * 8 / 3;
        at = {at.x + dx * step, at.y + dy * step, at.z + dz * step, std::sqrt(dx * dx + dy * dy + dz * dz)};
    }
    particles[i] = at;
}

constexpr const char* source = R"(
@group(0) @binding(0) var<uniform> to_clip: mat4x4f;
struct Spark { @builtin(position) position: vec4f, @location(0) colour: vec3f }

@vertex fn place(@location(0) particle: vec4f) -> Spark {
    let colour = mix(vec3f(0.01, 0.06, 0.3), vec3f(0.5, 0.14, 0.02), smoothstep(30.0, 170.0, particle.w));
    return Spark(to_clip * vec4f(particle.xzy, 1), colour);
}
@fragment fn shade(spark: Spark) -> @location(0) vec4f { return vec4f(spark.colour, 0); }
)";

struct Swarm {
    lw::Device device;
    lw::Buffer<Particle> particles;
    gfx::Pipeline pipeline;
    gfx::Orbit camera{.target = {0, 25, 0}, .distance = 75};

    static lw::Result<Swarm> create(const lw::Device& device) {
        std::minstd_rand random;
        std::uniform_real_distribution<float> spread(-20, 20);
        std::vector<Particle> start(100'000);
        for (Particle& each : start) each = {spread(random), spread(random), 25 + spread(random)};
        const gfx::PipelineOptions options{.vertices = {{.attributes = {{gfx::VertexFormat::float32x4}}}},
                                           .topology = gfx::Topology::points,
                                           .colours = {{.blend = gfx::additive_blend}}};
        return Swarm{device, LW_TRY(device.upload(start)), LW_TRY(gfx::Pipeline::compile(device, source, options))};
    }

    lw::Result<void> advance_and_draw(int steps, const gfx::Texture& target, float aspect) {
        LW_TRY(device.launch(particles.size(), lw::kernel<advance>, particles, steps));
        const gfx::View view = camera.view();
        const lw::Matrix4 to_clip = view.camera.projection(aspect) * glm::inverse(view.placement);
        const gfx::Draw draw{.pipeline = pipeline,
                             .bindings = {LW_TRY(pipeline.bind({gfx::Binding::uniform(to_clip)}))},
                             .vertices = {particles},
                             .count = static_cast<std::uint32_t>(particles.size())};
        return gfx::render(device.stream(), {.colours = {{target}}, .draws = {draw}});
    }
};

lw::Result<void> save(Swarm& swarm, const char* path) {
    const auto picture = LW_TRY(gfx::Texture::create(swarm.device, {.width = 512, .height = 512}));
    LW_TRY(swarm.advance_and_draw(2000, picture, 1));
    LW_TRY(lw::save_png(LW_TRY(picture.read_image()), path));
    std::printf("wrote %s\n", path);
    return {};
}

lw::Result<void> animate(Swarm& swarm, lw::Window& window) {
    constexpr double steps_a_second = 120;
    for (long done = 0; window.is_open();) {
        for (const auto& event : window.poll()) lw::steer(swarm.camera, event, window.size());
        const long due = std::lround(window.seconds() * steps_a_second);
        const auto steps = static_cast<int>(std::min(due - std::exchange(done, due), 100L));
        LW_TRY(swarm.advance_and_draw(steps, LW_TRY(window.acquire()), window.size().aspect()));
        LW_TRY(window.present());
    }
    return {};
}

lw::Result<void> run(const char* path) {
    Swarm swarm = LW_TRY(Swarm::create(LW_TRY(lw::Device::open("webgpu"))));
    if (path != nullptr) return save(swarm, path);
    lw::Result<lw::Window> window = lw::Window::open(swarm.device, {.title = "Particles", .width = 720});
    if (window) return animate(swarm, *window);
    std::fprintf(stderr, "%s\n", window.error().message().c_str());
    return save(swarm, "particles.png");
}

int main(int count, char** arguments) {
    const lw::Result<void> outcome = run(count > 1 ? arguments[1] : nullptr);
    if (!outcome) std::fprintf(stderr, "%s\n", outcome.error().message().c_str());
    return outcome ? 0 : 1;
}
