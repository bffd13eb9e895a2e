// Every sample scene draws, and a GPU draws it as lavapipe does. Where lavapipe is absent, LANEWISE_PICTURES may name
// a folder that the hidden case `[save]` filled on another machine.

#include "gfx/pbr/photo.hpp"
#include "support/shared_data.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>

namespace lanewise::test {
namespace {

namespace fs = std::filesystem;

// In levels of 255. Adapters differ most in how they filter a slanted texture and which samples a line covers.
constexpr double most_mean_difference = 1;
constexpr int large_difference = 24;
constexpr double most_large_share = 0.01;

/// By the name of its picture.
std::map<std::string, fs::path> sample_files() {
    const fs::path root = shared_path("data/gltf");
    if (!is_directory(root)) SKIP("there is no " << root);
    std::map<std::string, fs::path> files;
    for (const fs::path& path : fs::recursive_directory_iterator(root)) {
        if ((path.extension() != ".gltf" && path.extension() != ".glb") || path.string().contains("KTX2")) continue;
        std::string name = path.lexically_relative(root).string() + ".png";
        std::ranges::replace(name, '/', '-');
        files[name] = path;
    }
    return files;
}

/// Takes the scenes part of the way through their first clip, and obliquely.
class Photographer {
public:
    explicit Photographer(const std::string& adapter)
        : device_(must(Device::open(adapter))), environment_(must(gfx::Environment::studio(device_))) {}

    [[nodiscard]] Image picture(const fs::path& file) const {
        const Scene scene = must(load_scene(file));
        Pose pose = must(Pose::create(scene));
        if (!scene.clips.empty()) must(pose.sample(0, 0.9F));
        const gfx::View view = gfx::Orbit::around(pose.bounds(), 1.25F, {{0.4F, 0.25F}}).view();
        return must(must(gfx::SceneRenderer::create(device_, pose, {.environment = environment_}))
                        .picture(pose, 240, 192, {view}));
    }

private:
    Device device_;
    gfx::Environment environment_;
};

std::optional<Photographer> photographer(bool is_software) {
    for (const DeviceInfo& info : Device::list()) {
        if (info.kind == DeviceKind::webgpu && info.is_software == is_software) return Photographer(info.name);
    }
    return std::nullopt;
}

TEST_CASE("every sample scene draws something", "[samples]") {
    const Photographer best(webgpu_device().info().name);
    for (const auto& [name, file] : sample_files()) {
        const Image image = best.picture(file);
        std::size_t drawn = 0;
        for (std::size_t at = 0; at < image.pixels.size(); at += 4)
            drawn += image.pixels[at] != image.pixels[0] ? 1 : 0;
        CAPTURE(name);
        CHECK(drawn > 1000);
    }
}

TEST_CASE("a GPU draws each sample scene as lavapipe does", "[adapters]") {
    const std::optional<Photographer> gpu = photographer(false);
    if (!gpu) SKIP("there is no hardware WebGPU adapter");
    const std::optional<Photographer> lavapipe = photographer(true);
    const char* saved = std::getenv("LANEWISE_PICTURES");
    if (!lavapipe && saved == nullptr) SKIP("there is no lavapipe, and LANEWISE_PICTURES is not set");
    for (const auto& [name, file] : sample_files()) {
        const Image found = gpu->picture(file);
        const Image expected = lavapipe ? lavapipe->picture(file) : must(load_image(fs::path(saved) / name));
        REQUIRE(found.pixels.size() == expected.pixels.size());
        const auto channels = static_cast<double>(found.pixels.size()) * 3 / 4;
        double mean = 0;
        double large_share = 0;
        for (std::size_t at = 0; at < found.pixels.size(); ++at) {
            const int difference = std::abs(static_cast<int>(found.pixels[at]) - static_cast<int>(expected.pixels[at]));
            mean += difference / channels;
            large_share += difference > large_difference ? 1 / channels : 0;
        }
        std::printf("%.3f mean, %.3f%% large: %s\n", mean, 100 * large_share, name.c_str());
        CAPTURE(name);
        CHECK(mean <= most_mean_difference);
        CHECK(large_share <= most_large_share);
    }
}

TEST_CASE("lavapipe's pictures are saved for a machine that lacks it", "[.save]") {
    const char* folder = std::getenv("LANEWISE_PICTURES");
    const std::optional<Photographer> lavapipe = photographer(true);
    REQUIRE(folder != nullptr);
    REQUIRE(lavapipe);
    for (const auto& [name, file] : sample_files()) must(save_png(lavapipe->picture(file), fs::path(folder) / name));
}

}  // namespace
}  // namespace lanewise::test
