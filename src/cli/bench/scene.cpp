// `lanewise bench scene`: how loading grows with a scene's size, and what posing costs a frame.

#include <lanewise/scene.hpp>

#include "cli/command.hpp"
#include "cli/scratch_folder.hpp"
#include "cli/stopwatch.hpp"
#include "formats/atomic_file.hpp"
#include "message/message.hpp"
#include "runtime/host/limits.hpp"

#include <malloc.h>

#include <algorithm>
#include <cstdio>
#include <memory>

namespace lanewise::cli {
namespace {

constexpr std::uint32_t grid_columns = 500;
constexpr std::uint32_t row_triangles = 2 * grid_columns;

struct SceneSettings {
    std::uint32_t triangles = 10'000'000;
    std::uint32_t nodes = 10'000;
    bool obj = false;
};

struct GridVertex {
    Vector3 position;
    Vector3 normal;
    Vector2 uv;
};

std::string grid_json(std::size_t vertices, std::size_t indices) {
    const std::size_t vertex_bytes = vertices * sizeof(GridVertex);
    const std::string json =
        text(R"({{"asset":{{"version":"2.0"}},"scenes":[{{"nodes":[0]}}],"nodes":[{{"mesh":0}}],)"
             R"("meshes":[{{"primitives":[{{"attributes":{{"POSITION":0,"NORMAL":1,"TEXCOORD_0":2}},"indices":3}}]}}],)"
             R"("accessors":[{{"bufferView":0,"componentType":5126,"count":{0},"type":"VEC3"}},)"
             R"({{"bufferView":0,"byteOffset":12,"componentType":5126,"count":{0},"type":"VEC3"}},)"
             R"({{"bufferView":0,"byteOffset":24,"componentType":5126,"count":{0},"type":"VEC2"}},)"
             R"({{"bufferView":1,"componentType":5125,"count":{1},"type":"SCALAR"}}],)"
             R"("bufferViews":[{{"buffer":0,"byteLength":{2},"byteStride":32}},)"
             R"({{"buffer":0,"byteOffset":{2},"byteLength":{3}}}],"buffers":[{{"byteLength":{4}}}]}})",
             vertices, indices, vertex_bytes, 4 * indices, vertex_bytes + 4 * indices);
    return json + std::string(-json.size() % 4, ' ');
}

/// A row at a time, so that writing it does not raise the process's peak memory. Gives the geometry's bytes.
Result<std::size_t> write_grid(const std::filesystem::path& path, std::uint32_t rows) {
    const std::size_t vertices = std::size_t{rows + 1} * (grid_columns + 1);
    const std::size_t indices = std::size_t{rows} * row_triangles * 3;
    const std::string json = grid_json(vertices, indices);
    const auto json_bytes = static_cast<std::uint32_t>(json.size());
    const auto binary_bytes = static_cast<std::uint32_t>(vertices * sizeof(GridVertex) + 4 * indices);

    formats::AtomicFile file = LW_TRY(formats::AtomicFile::create(path));
    const auto write = [&](const auto& values) { return file.write(std::as_bytes(std::span(values))); };
    LW_TRY(write(std::array{0x4654'6C67U, 2U, 28 + json_bytes + binary_bytes, json_bytes, 0x4E4F'534AU}));
    LW_TRY(write(json));
    LW_TRY(write(std::array{binary_bytes, 0x004E'4942U}));
    for (std::uint32_t row = 0; row <= rows; ++row) {
        std::vector<GridVertex> line(grid_columns + 1);
        for (std::uint32_t column = 0; column <= grid_columns; ++column) {
            line[column] = {Vector3(column, row, 0), Vector3(0, 0, 1), Vector2(column, row)};
        }
        LW_TRY(write(line));
    }
    for (std::uint32_t row = 0; row < rows; ++row) {
        std::vector<std::uint32_t> line;
        for (std::uint32_t column = 0; column < grid_columns; ++column) {
            const std::uint32_t low = row * (grid_columns + 1) + column;
            const std::uint32_t high = low + grid_columns + 1;
            line.insert(line.end(), {low, low + 1, high, high, low + 1, high + 1});
        }
        LW_TRY(write(line));
    }
    LW_TRY(file.commit());
    return binary_bytes;
}

/// The same grid as text.
Result<std::size_t> write_obj_grid(const std::filesystem::path& path, std::uint32_t rows) {
    formats::AtomicFile file = LW_TRY(formats::AtomicFile::create(path));
    for (std::uint32_t row = 0; row <= rows; ++row) {
        std::string lines;
        for (std::uint32_t column = 0; column <= grid_columns; ++column) {
            lines += text("v {0}.000000 {1}.000000 0.000000\nvt {0}.000000 {1}.000000\nvn 0.0000 0.0000 1.0000\n",
                          column, row);
        }
        for (std::uint32_t column = 0; row > 0 && column < grid_columns; ++column) {
            const std::uint32_t high = row * (grid_columns + 1) + column + 1;
            const std::uint32_t low = high - grid_columns - 1;
            lines += text("f {0}/{0}/{0} {1}/{1}/{1} {2}/{2}/{2}\nf {2}/{2}/{2} {1}/{1}/{1} {3}/{3}/{3}\n", low,
                          low + 1, high, high + 1);
        }
        LW_TRY(file.write(std::as_bytes(std::span(lines))));
    }
    LW_TRY(file.commit());
    return std::size_t{rows + 1} * (grid_columns + 1) * sizeof(GridVertex) + std::size_t{rows} * row_triangles * 12;
}

template <class Work>
Result<double> median_seconds(std::size_t runs, const Work& work) {
    std::vector<double> seconds;
    for (std::size_t run = 0; run < runs; ++run) {
        const Stopwatch watch;
        LW_TRY(work(run));
        seconds.push_back(watch.seconds());
    }
    std::ranges::sort(seconds);
    return seconds[runs / 2];
}

/// The peak is the whole process's, mapped files included, so sizes must be measured in rising order.
Result<void> measure_loading(const ScratchFolder& folder, std::uint32_t rows, bool obj) {
    const std::filesystem::path path = folder / "grid";
    const auto decoded = static_cast<double>(LW_TRY(obj ? write_obj_grid(path, rows) : write_grid(path, rows)));
    const std::uint64_t triangles = std::uint64_t{rows} * row_triangles;
    const double seconds = LW_TRY(median_seconds(5, [&](std::size_t) -> Result<void> {
        const Scene scene = LW_TRY(load_scene(path));
        const std::uint64_t found = scene.meshes[0].primitives[0].triangle_count();
        if (found == triangles) return {};
        return failure(ErrorKind::bad_data, "{} triangles were written, but {} loaded", triangles, found);
    }));
    const std::optional<std::string> kibibytes = host::system_field("/proc/self/status", "VmHWM");
    const double peak = kibibytes ? 1024 * std::strtod(kibibytes->c_str(), nullptr) : NAN;
    std::puts(text("{:>10} {:>9.1f} {:>12.1f} {:>11.1f} {:>8.1f} {:>13.2f}", triangles, seconds * 1e3,
                   seconds * 1e9 / static_cast<double>(triangles), decoded / 1e6, peak / 1e6, peak / decoded)
                  .c_str());
    return {};
}

/// A tree of four children a node. A clip of 30 keys a second turns and moves every one.
Scene animated_tree(std::uint32_t nodes) {
    constexpr int keys = 61;
    Scene scene{.stages = {{.roots = {0}}}, .nodes = std::vector<SceneNode>(nodes), .clips = {{.duration = 2}}};
    std::vector<float> seconds(keys);
    for (int key = 0; key < keys; ++key) seconds[key] = static_cast<float>(key) / 30;
    const SharedArray<float> times = seconds;
    for (std::uint32_t node = 0; node < nodes; ++node) {
        if (node > 0) scene.nodes[(node - 1) / 4].children.push_back(node);
        std::vector<float> turns;
        std::vector<float> moves;
        for (const float time : times) {
            const Quaternion turn = rotation_about(Vector3(1, node % 5, node % 3), time * static_cast<float>(node % 7));
            turns.insert(turns.end(), {turn.x, turn.y, turn.z, turn.w});
            moves.insert(moves.end(), {1, time, 0});
        }
        scene.clips[0].channels.push_back(
            {.node = node, .property = Channel::Property::rotation, .times = times, .values = std::move(turns)});
        scene.clips[0].channels.push_back({.node = node, .times = times, .values = std::move(moves)});
    }
    return scene;
}

Result<void> measure_posing(std::uint32_t nodes) {
    const Scene scene = animated_tree(nodes);
    Pose pose = LW_TRY(Pose::create(scene));
    const double matrices = LW_TRY(median_seconds(101, [&](std::size_t) -> Result<void> {
        pose.update();
        return {};
    }));
    const double whole =
        LW_TRY(median_seconds(101, [&](std::size_t frame) { return pose.sample(0, (frame + 0.5F) / 60); }));
    std::puts(text("posing {} nodes: {:.3f} ms for the matrices, {:.3f} ms with every node turned and moved by a clip",
                   nodes, matrices * 1e3, whole * 1e3)
                  .c_str());
    return {};
}

Result<void> measure(const SceneSettings& settings) {
    if (settings.triangles < 10'000 || settings.triangles > 100'000'000) {
        return failure(ErrorKind::invalid_argument, "--triangles is {}, and must be from 10000 to 100000000",
                       settings.triangles);
    }
    if (settings.nodes == 0 || settings.nodes > 1'000'000) {
        return failure(ErrorKind::invalid_argument, "--nodes is {}, and must be from 1 to 1000000", settings.nodes);
    }
    // Each load then gets fresh pages, as a program's first does. glibc would recycle those of the small sizes only.
    ::mallopt(M_MMAP_THRESHOLD, 128 << 10);
    const ScratchFolder folder = LW_TRY(ScratchFolder::create());
    std::puts(" triangles   load ms  ns/triangle  decoded MB  peak MB  peak/decoded");
    for (const std::uint32_t divisor : {10, 5, 2, 1}) {
        LW_TRY(measure_loading(folder, settings.triangles / divisor / row_triangles, settings.obj));
    }
    return measure_posing(settings.nodes);
}

}  // namespace

Command bench_scene_command() {
    const auto settings = std::make_shared<SceneSettings>();
    return {
        .name = "bench scene",
        .help = "Measure the time and memory of loading generated files, and the time of posing",
        .options = {{.names = "--triangles", .help = "In the largest of four files", .value = &settings->triangles},
                    {.names = "--obj", .help = "Load OBJ files, and not GLB", .value = &settings->obj},
                    {.names = "--nodes", .help = "In the scene that is posed", .value = &settings->nodes}},
        .run = [settings] { return measure(*settings); },
    };
}

}  // namespace lanewise::cli
