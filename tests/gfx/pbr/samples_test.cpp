// Khronos's test scenes show ticks, or pairs that match, when they are drawn correctly.

#include "gfx/pbr/photo.hpp"
#include "support/shared_data.hpp"

#include <catch2/generators/catch_generators.hpp>

#include <algorithm>
#include <string>

namespace lanewise::test {
namespace {

Scene sample(const std::string& name) {
    const std::filesystem::path folder = shared_path("data/gltf") / name;
    const std::filesystem::path binary = folder / "glTF-Binary" / (name + ".glb");
    return must(load_scene(exists(binary) ? binary : folder / "glTF" / (name + ".gltf")));
}

Photo sample_photo(const std::string& name, Vector2 centre, float half_side, std::uint32_t pixels) {
    return photograph(sample(name), {centre, half_side, pixels, pixels});
}

bool is_mostly(int channel, Vector4 colour) {
    return colour[channel] > 0.1F &&
           colour[channel] > 3 * std::max(colour[(channel + 1) % 3], colour[(channel + 2) % 3]);
}

/// The connected patches of red (0), green (1) or blue (2) that have at least 12 pixels.
int patches(const Photo& photo, int channel) {
    std::vector<bool> left(photo.pixels.size());
    std::ranges::transform(photo.pixels, left.begin(), [&](Vector4 colour) { return is_mostly(channel, colour); });
    int count = 0;
    const std::size_t row = photo.shot.width;
    for (std::size_t start = 0; start < left.size(); ++start) {
        int size = 0;
        for (std::vector<std::size_t> pending{start}; !pending.empty();) {
            const std::size_t at = pending.back();
            pending.pop_back();
            if (at >= left.size() || !left[at]) continue;
            left[at] = false;
            ++size;
            pending.insert(pending.end(), {at - 1, at + 1, at - row, at + row, at - row + 1, at + row - 1});
        }
        count += size >= 12 ? 1 : 0;
    }
    return count;
}

/// The mean difference between two discs, over their mean brightness.
float mismatch(const Photo& photo, Vector2 first, Vector2 second, float radius) {
    float difference = 0;
    float total = 0;
    for (int index = 0; index < 200; ++index) {
        const auto turn = static_cast<float>(index);
        const Vector2 offset = radius * std::sqrt(turn / 200) * Vector2(std::cos(2.4F * turn), std::sin(2.4F * turn));
        const Vector3 a = photo.at(first.x + offset.x, first.y + offset.y);
        const Vector3 b = photo.at(second.x + offset.x, second.y + offset.y);
        difference += glm::length(a - b);
        total += glm::length(a + b) / 2;
    }
    return difference / total;
}

TEST_CASE("TextureSettingsTest shows sixteen green marks and no red one", "[samples]") {
    const Photo photo = sample_photo("TextureSettingsTest", {0, 0}, 6, 384);
    CHECK(patches(photo, 1) == 16);
    CHECK(patches(photo, 0) == 0);
}

TEST_CASE("NegativeScaleTest shows six ticks, and spheres that are lit alike", "[samples]") {
    const Scene scene = sample("NegativeScaleTest");
    const Pose pose = must(Pose::create(scene));
    const Photo photo = photograph(pose, {{0, 0}, 5, 320, 320});
    CHECK(patches(photo, 1) == 6);
    CHECK(patches(photo, 0) == 0);
    for (const std::size_t node : {5, 8, 11}) {
        CHECK(mismatch(photo, pose.world_matrices()[node][3], pose.world_matrices()[node + 1][3], 0.4F) < 0.1F);
    }
}

TEST_CASE("VertexColorTest shows two ticks of each colour, and nothing of the crosses", "[samples]") {
    const Photo photo = sample_photo("VertexColorTest", {0, 0}, 1.6F, 192);
    CHECK(patches(photo, 0) == 2);
    CHECK(patches(photo, 1) == 2);
    // A cross would be cyan, magenta or yellow.
    CHECK(std::ranges::none_of(photo.pixels, [](Vector4 colour) {
        std::ranges::sort(&colour[0], &colour[3]);
        return colour[1] > 0.3F && colour[0] < 0.1F;
    }));
}

TEST_CASE("normal-mapped bumps are lit as the real ones beside them", "[samples]") {
    const bool is_mirror_test = GENERATE(false, true);
    const Photo photo =
        sample_photo(is_mirror_test ? "NormalTangentMirrorTest" : "NormalTangentTest", {0, 0}, 1.5F, 600);
    const Vector2 real(is_mirror_test ? -1.275F : -0.96F, 0);
    for (const float y : {-0.8F, -0.4F, 0.F, 0.4F, 0.8F}) {
        for (int column = 1; column <= (is_mirror_test ? 3 : 1); ++column) {
            CAPTURE(is_mirror_test, y, column);
            const float spacing = is_mirror_test ? 0.325F : 0.32F;
            CHECK(mismatch(photo, {real.x, y}, {real.x + spacing * static_cast<float>(column), y}, 0.08F) < 0.06F);
        }
    }
    // The measure does tell a bump from its own other side.
    CHECK(mismatch(photo, real + Vector2(0, 0.04F), real - Vector2(0, 0.04F), 0.04F) > 0.2F);
}

TEST_CASE("a factor and the textures that stand for it look alike, whatever their colour metadata", "[samples]") {
    const Scene scene = sample("TextureEncodingTest");
    const Pose pose = must(Pose::create(scene));
    const std::span places = pose.world_matrices();
    const Photo encoding = photograph(pose, {places[6][3], 8, 128, 128});
    for (const std::size_t factor : {1, 5, 9}) {
        for (const std::size_t texture : {factor + 1, factor + 2, factor + 3}) {
            CHECK(mismatch(encoding, places[factor][3], places[texture][3], 0.8F) < 0.02F);
        }
    }
    CHECK(mismatch(sample_photo("TextureLinearInterpolationTest", {0, 0}, 4, 64), {-1.5F, -1}, {1.5F, -1}, 0.8F) <
          0.02F);
}

TEST_CASE("SpecularTest's rows of textures match its rows of factors", "[samples]") {
    const Photo photo = sample_photo("SpecularTest", {0, 0}, 0.55F, 220);
    for (const float y : {0.331F, 0.111F, -0.109F}) {
        for (const float x : {0.106F, 0.216F, 0.326F}) CHECK(mismatch(photo, {x, y}, {x, y - 0.11F}, 0.04F) < 0.05F);
        CHECK(mismatch(photo, {0.106F, y}, {0.326F, y}, 0.04F) > 0.5F);
    }
}

TEST_CASE("AlphaBlendModeTest shows no red mark, and cuts each mask at its height", "[samples]") {
    const Photo photo = photograph(sample("AlphaBlendModeTest"), {{0, 1}, 1.2F, 400, 100});
    CHECK(patches(photo, 0) == 0);
    // Every other stripe is blue, and the wall behind them is warm.
    const auto is_striped = [&](float x, float y) {
        return std::ranges::any_of(std::array{0.F, 0.07F, 0.14F, 0.21F},
                                   [&](float step) { return photo.at(x + step, y).b > photo.at(x + step, y).r; });
    };
    CHECK(is_striped(-3, 1.8F));
    for (const Vector2 cut : {Vector2(0, 1.5F), {1.5F, 1.07F}, {3, 0.6F}}) {
        CHECK(is_striped(cut.x, cut.y - 0.15F));
        CHECK(!is_striped(cut.x, cut.y + 0.15F));
    }
}

TEST_CASE("AttenuationTest's rows agree, however each gives its thickness", "[samples]") {
    const Photo photo = sample_photo("AttenuationTest", {0, 0}, 8, 256);
    for (const float x : {0.F, 2.5F, 6.F}) {
        for (const float y : {0.F, -3.F}) check_colour(photo.at(x + 0.3F, y + 0.3F), photo.at(x + 0.3F, 3.3F), 0.08F);
    }
    CHECK(photo.at(6.3F, 3.3F).g < 0.7F * photo.at(0.3F, 3.3F).g);
}

TEST_CASE("TextureTransformTest's offsets choose the ticks, and its arrows point at the green marks", "[samples]") {
    const Photo photo = sample_photo("TextureTransformTest", {0, 0}, 1.7F, 340);
    CHECK(is_mostly(1, photo.at(-1.4F, 0.9F)));
    CHECK(is_mostly(2, photo.at(-0.3F, 0.9F)));
    for (const Vector2 head : {Vector2(-1.28F, -0.82F), {-0.12F, -0.43F}, {0.96F, -0.64F}})
        CHECK(photo.at(head.x, head.y).g < 0.1F);
}

TEST_CASE("TextureCoordinateTest's marks are in the outer corners", "[samples]") {
    const Photo photo = sample_photo("TextureCoordinateTest", {0, 0}, 1.25F, 250);
    const auto darkest_near = [&](Vector2 centre) {
        float darkest = 1;
        for (int step = -20; step <= 20; ++step) {
            darkest =
                std::min(darkest, glm::length(Vector3(photo.at(centre.x + static_cast<float>(step) / 100, centre.y))));
        }
        return darkest;
    };
    for (const Vector2 side : {Vector2(1, 1), {1, -1}, {-1, 1}, {-1, -1}}) {
        CHECK(darkest_near(side * Vector2(0.9F, 1.07F)) < 0.15F);
        CHECK(darkest_near(side * Vector2(0.55F, 0.33F)) > 0.3F);
    }
}

TEST_CASE("OrientationTest's arrow reaches its target", "[samples]") {
    const Photo photo = sample_photo("OrientationTest", {0, 0}, 6, 192);
    CHECK(is_mostly(2, photo.at(-0.55F, 2.05F)));
    CHECK(!is_mostly(2, photo.at(0.55F, 2.05F)));
}

TEST_CASE("EmissiveStrengthTest's cubes double, and UnlitTest's have their base colours", "[samples]") {
    Shot dark{.half_height = 8};
    dark.frame.environment_intensity = 0;
    const Photo emissive = photograph(sample("EmissiveStrengthTest"), dark);
    CHECK(emissive.at(-6, 0).b > 0.5F);
    for (const float x : {-3.F, 0.F, 3.F, 6.F}) check_colour(emissive.at(x, 0), 2.F * emissive.at(x - 3, 0));

    const Scene scene = sample("UnlitTest");
    const Photo flat = photograph(scene, {.frame = {}});
    check_colour(flat.at(-1.2F, 0), scene.materials[0].base_colour);
    check_colour(flat.at(1.2F, 0), scene.materials[1].base_colour);
}

}  // namespace
}  // namespace lanewise::test
