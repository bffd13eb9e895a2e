// Files from real exporters, in the shared test material.

#include "formats/scene/reference_png.hpp"
#include "support/shared_data.hpp"
#include "support/temporary_folder.hpp"

#include <algorithm>

namespace lanewise::test {
namespace {

Scene sample_scene(const std::string& name) { return must(load_scene(shared_path("data/gltf/" + name))); }
Image sample_image(const std::string& name) { return must(load_image(shared_path("data/" + name))); }

/// Each triangle's corners with their normals, rounded, in an order that no exporter decides.
std::vector<std::vector<long>> triangles_of(const Scene& scene) {
    const Pose pose = must(Pose::create(scene));
    const auto node = std::ranges::find_if(scene.nodes, [](const SceneNode& any) { return any.mesh.has_value(); });
    const Matrix4 world = pose.world_matrices()[node - scene.nodes.begin()];
    const Primitive& part = first_primitive(scene);
    std::vector<std::vector<long>> triangles(part.indices.size() / 3);
    for (std::size_t corner = 0; corner < part.indices.size(); ++corner) {
        const Vector3 position = world * Vector4(part.positions[part.indices[corner]], 1);
        const Vector3 normal = glm::normalize(Matrix3(world) * part.normals[part.indices[corner]]);
        long code = 0;
        for (int i = 0; i < 3; ++i)
            code = code * 10'000 + std::lround(position[i] * 20) * 100 + std::lround(normal[i] * 10);
        triangles[corner / 3].push_back(code);
    }
    for (auto& corners : triangles) std::ranges::rotate(corners, std::ranges::min_element(corners));
    std::ranges::sort(triangles);
    return triangles;
}

double mean_difference(const Image& a, const Image& b) {
    REQUIRE(a.pixels.size() == b.pixels.size());
    double sum = 0;
    for (std::size_t i = 0; i < a.pixels.size(); ++i) {
        sum += std::abs(static_cast<int>(a.pixels[i]) - static_cast<int>(b.pixels[i]));
    }
    return sum / static_cast<double>(a.pixels.size());
}

TEST_CASE("every sample scene loads with no warning and plays, but KTX2 is refused by name") {
    int loaded = 0;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(shared_path("data/gltf"))) {
        if (entry.path().extension() != ".gltf" && entry.path().extension() != ".glb") continue;
        INFO(entry.path());
        if (entry.path().string().contains("KTX2")) {
            check_refused(load_scene(entry.path()), {"KHR_texture_basisu"});
            continue;
        }
        const Scene scene = must(load_scene(entry.path()));
        CHECK(scene.warnings.empty());
        Pose pose = must(Pose::create(scene));
        CHECK(pose.triangle_count() > 0);
        for (std::uint32_t clip = 0; clip < scene.clips.size(); ++clip) {
            must(pose.sample(clip, scene.clips[clip].duration * 0.37F));
            CHECK(std::isfinite(glm::length(pose.bounds().size())));
        }
        ++loaded;
    }
    CHECK(loaded >= 45);
}

TEST_CASE("the box is the same in every packaging") {
    const auto expected = triangles_of(sample_scene("Box/glTF/Box.gltf"));
    REQUIRE(expected.size() == 12);
    for (const char* name : {"Box/glTF-Binary/Box.glb", "Box/glTF-Embedded/Box.gltf", "Box/glTF-Draco/Box.gltf",
                             "BoxInterleaved/glTF-Binary/BoxInterleaved.glb", "BoxMeshopt/BoxMeshopt.glb"}) {
        INFO(name);
        CHECK(triangles_of(sample_scene(name)) == expected);
    }
}

TEST_CASE("the quantised morphing cube moves as the plain one does") {
    const Scene plain = sample_scene("AnimatedMorphCube/glTF-Binary/AnimatedMorphCube.glb");
    const Scene quantised = sample_scene("AnimatedMorphCube/glTF-Quantized/AnimatedMorphCube.gltf");
    Pose a = must(Pose::create(plain));
    Pose b = must(Pose::create(quantised));
    float thinnest = INFINITY;
    for (const float time : {0.F, 1.F, 2.F, 3.F}) {
        must(a.sample(0, time));
        must(b.sample(0, time));
        CHECK(near(a.bounds().size(), b.bounds().size(), 0.05F));
        thinnest = std::min({thinnest, a.bounds().size().x, a.bounds().size().y, a.bounds().size().z});
    }
    CHECK(thinnest < 1.5F);
}

TEST_CASE("a WebP texture is preferred to its fallback, and looks like it") {
    const Scene scene = sample_scene("BoxTexturedWebP/box-textured-with-fallback.gltf");
    const Image& used = scene.images.at(scene.materials.at(0).base_colour_texture.value().image);
    CHECK(same_image(used, sample_image("gltf/BoxTexturedWebP/cesium logo.webp")));
    CHECK(mean_difference(used, sample_image("gltf/BoxTexturedWebP/cesium logo.png")) < 3);
}

TEST_CASE("all of PngSuite matches the reference decoder") {
    int compared = 0;
    for (const auto& entry : std::filesystem::directory_iterator(shared_path("data/images/pngsuite"))) {
        if (entry.path().extension() != ".png") continue;
        INFO(entry.path());
        CHECK(same_image(must(load_image(entry.path())), ReferencePng(read_file(entry.path())).image));
        ++compared;
    }
    CHECK(compared >= 161);
}

TEST_CASE("the Independent JPEG Group's pictures match its decoded pixels") {
    const std::string ppm = read_file(shared_path("data/images/jpeg-ijg/testimg.ppm"));
    REQUIRE(ppm.starts_with("P6\n227 149\n255\n"));
    Image expected{227, 149};
    for (std::size_t at = 15; at < ppm.size(); at += 3)
        expected.pixels.append_range(bytes_of(ppm.substr(at, 3) + '\xFF'));
    CHECK(same_image(sample_image("images/jpeg-ijg/testorig.jpg"), expected));
    CHECK(same_image(sample_image("images/jpeg-ijg/testprog.jpg"), expected));
    CHECK(sample_image("images/jpeg/baseline-420-restart-256.jpg").height == 256);
    CHECK(sample_image("images/jpeg/baseline-444-1000x100.jpg").width == 1000);
    CHECK(sample_image("images/jpeg/progressive-444-2048.jpg").height == 2048);
}

}  // namespace
}  // namespace lanewise::test
