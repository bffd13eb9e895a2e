// `lanewise bench render`: frames a second off screen, and the host's time for a frame of many nodes.

#include "cli/command.hpp"
#include "cli/scene_flags.hpp"
#include "cli/stopwatch.hpp"
#include "message/message.hpp"

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <functional>
#include <memory>

namespace lanewise::cli {
namespace {

constexpr std::uint32_t most_nodes = 1'000'000;

struct BenchSettings {
    SceneFiles files;
    std::string size = "1920x1080";
    std::uint32_t frames = 100;
    std::uint32_t nodes = 10'000;
};

/// Unlike the clock, it leaves out the time for which a software adapter's threads hold the processor.
double thread_seconds() {
    timespec now{};
    ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) * 1e-9;
}

struct Timing {
    double frame_seconds;  ///< With frames queued one after another.
    double host_seconds;   ///< The median, to pose, encode and submit one.
};

/// `animate` moves the pose and the camera for each frame.
Result<Timing> time_frames(const Device& device, const gfx::RendererOptions& options, const Scene& scene,
                           PictureSize size, std::uint32_t frames,
                           const std::function<void(std::uint32_t, Pose&, gfx::Orbit&)>& animate) {
    Pose pose = LW_TRY(Pose::create(scene));
    gfx::SceneRenderer renderer = LW_TRY(gfx::SceneRenderer::create(device, pose, options));
    const gfx::Texture target = LW_TRY(gfx::Texture::create(device, {size.width, size.height}));
    gfx::Orbit orbit = gfx::Orbit::around(pose.bounds(), size.aspect());
    const auto draw = [&](std::uint32_t frame) {
        animate(frame, pose, orbit);
        return renderer.draw(pose, target, {.view = orbit.view()});
    };

    std::vector<double> host_seconds;
    for (std::uint32_t frame = 0; frame < frames; ++frame) {
        const double start = thread_seconds();
        LW_TRY(draw(frame));
        const Event submitted = LW_TRY(device.stream().mark());
        host_seconds.push_back(thread_seconds() - start);
        LW_TRY(submitted.wait());
    }
    std::ranges::sort(host_seconds);

    const Stopwatch stopwatch;
    for (std::uint32_t frame = 0; frame < frames; ++frame) LW_TRY(draw(frame));
    LW_TRY(device.wait());
    const Timing timing{stopwatch.seconds() / frames, host_seconds[frames / 2]};

    const std::vector<std::uint32_t> pixels = LW_TRY(target.read<std::uint32_t>());
    if (std::ranges::adjacent_find(pixels, std::not_equal_to()) != pixels.end()) return timing;
    return failure(ErrorKind::invalid_argument, "the last frame is blank, so its time would mean nothing");
}

Mesh octahedron(float height, std::uint32_t material) {
    Primitive primitive{
        .indices = std::vector<std::uint32_t>{0, 2, 4, 2, 1, 4, 1, 3, 4, 3, 0, 4, 2, 0, 5, 1, 2, 5, 3, 1, 5, 0, 3, 5},
        .normals = std::vector<Vector3>{{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}},
        .material = material};
    std::vector<Vector3> positions;
    for (const Vector3 normal : primitive.normals) {
        positions.push_back(normal * Vector3(0.4F, height, 0.4F));
        primitive.bounds.add(positions.back());
    }
    primitive.positions = std::move(positions);
    return {.primitives = {std::move(primitive)}};
}

/// A wall of nodes, all in view, that take turns among `kinds` meshes, each with a material of its own.
Scene crowd(std::uint32_t nodes, std::uint32_t kinds) {
    Scene scene{.stages = {Stage{}}};
    for (std::uint32_t kind = 0; kind < kinds; ++kind) {
        const float shade = static_cast<float>(kind) / static_cast<float>(kinds);
        scene.materials.push_back({.base_colour = {shade, 0.5F, 1 - shade, 1}, .metallic = 0, .roughness = 0.4F});
        scene.meshes.push_back(octahedron(0.3F + 0.2F * shade, kind));
    }
    const auto columns = static_cast<std::uint32_t>(std::sqrt(nodes * 1.7));
    for (std::uint32_t node = 0; node < nodes; ++node) {
        const std::uint32_t row = node / columns;
        scene.nodes.push_back({.transform = {.translation = Vector3(node % columns, row, 0)}, .mesh = node % kinds});
        scene.stages.front().roots.push_back(node);
    }
    return scene;
}

void print_timing(std::string_view subject, Timing timing) {
    std::puts(text("{}: {:.1f} frames/s ({:.2f} ms); CPU {:.2f} ms a frame", subject, 1 / timing.frame_seconds,
                   timing.frame_seconds * 1e3, timing.host_seconds * 1e3)
                  .c_str());
    std::fflush(stdout);
}

Result<void> measure_drawing(const BenchSettings& settings) {
    const PictureSize size = LW_TRY(parse_size(settings.size));
    if (settings.frames == 0 || settings.nodes > most_nodes) {
        return failure(ErrorKind::invalid_argument, "--frames must be at least 1, and --nodes {} at most", most_nodes);
    }
    const Device device = LW_TRY(open_drawing_device(settings.files.device));
    std::puts(text("{} ({}), {}x{} with 4x MSAA, {} frames", device.info().name, device.info().model, size.width,
                   size.height, settings.frames)
                  .c_str());
    if (!settings.files.scene.empty()) {
        const OpenScene open = LW_TRY(open_scene(settings.files));
        const auto circle = [&](std::uint32_t frame, Pose&, gfx::Orbit& orbit) {
            orbit.angles.yaw =
                glm::two_pi<float>() * static_cast<float>(frame + 1) / static_cast<float>(settings.frames);
        };
        print_timing(settings.files.scene, LW_TRY(time_frames(device, {.environment = open.environment}, open.scene,
                                                              size, settings.frames, circle)));
    }
    if (settings.nodes == 0) return {};
    const auto spin = [](std::uint32_t frame, Pose& pose, gfx::Orbit&) {
        const Quaternion turn = rotation_about({0, 1, 0}, 0.05F * static_cast<float>(frame));
        for (Transform& transform : pose.transforms()) transform.rotation = turn;
        pose.update();
    };
    const gfx::RendererOptions options{.environment = LW_TRY(gfx::Environment::studio(device))};
    for (const std::uint32_t kinds : {1U, settings.nodes}) {
        print_timing(
            text("{} moving nodes, {}", settings.nodes, kinds == 1 ? "one mesh" : "each its own mesh and material"),
            LW_TRY(time_frames(device, options, crowd(settings.nodes, kinds), size, settings.frames, spin)));
    }
    return {};
}

}  // namespace

Command bench_render_command() {
    const auto settings = std::make_shared<BenchSettings>();
    return {
        .name = "bench render",
        .help = "Measure frames a second off screen, and the CPU time of a frame of many nodes",
        .options =
            {
                {.names = "SCENE",
                 .help = "A scene to circle, besides the generated ones",
                 .value = &settings->files.scene},
                {.names = "--size", .help = "WIDTHxHEIGHT in pixels", .value = &settings->size},
                {.names = "--frames", .help = "Frames to time", .value = &settings->frames},
                {.names = "--nodes", .help = "In the generated scenes; 0 leaves them out", .value = &settings->nodes},
                {.names = "--device",
                 .help = "webgpu[:N]; by default a GPU, or else lavapipe",
                 .value = &settings->files.device},
            },
        .run = [settings] { return measure_drawing(*settings); },
    };
}

}  // namespace lanewise::cli
