// Targets, cameras, and what the renderer refuses.

#include "gfx/pbr/photo.hpp"

#include <catch2/generators/catch_generators.hpp>

#include <algorithm>
#include <cstring>

namespace lanewise::test {
namespace {

glm::ivec4 pixel_of(const Image& image, std::size_t x, std::size_t y) {
    glm::u8vec4 pixel;
    std::memcpy(&pixel, &image.pixels.at((y * image.width + x) * 4), sizeof pixel);
    return pixel;
}

bool is_close(glm::ivec4 found, glm::ivec4 expected, int tolerance = 1) {
    UNSCOPED_INFO(found.r << ' ' << found.g << ' ' << found.b << ' ' << found.a);
    return glm::all(glm::lessThanEqual(glm::abs(found - expected), glm::ivec4(tolerance)));
}

TEST_CASE("one renderer gives sRGB in targets of any 8-bit format and size, and follows the pose", "[pbr]") {
    const Device device = webgpu_device();
    Scene scene;
    add(scene, square(), unlit({0.5F, 0.2F, 0, 1}));
    // Glass makes the renderer replace its backdrop as the size changes.
    add(scene, square(), {.metallic = 0, .roughness = 0, .specular = 0, .transmission = 1}, {{0, 0, 1}});
    Pose pose = must(Pose::create(scene));
    auto renderer = must(gfx::SceneRenderer::create(device, pose, {.environment = studio()}));
    const gfx::FrameOptions frame{Shot{}.view(), gfx::Colour{0, 0, 0.2F}, 1, 1, gfx::ToneMapping::none};
    std::uint32_t side = 16;
    for (const gfx::Format format : {gfx::Format::bgra8_srgb, gfx::Format::bgra8, gfx::Format::bgra8}) {
        const auto target = must(gfx::Texture::create(device, {side, side, format}));
        must(renderer.draw(pose, target, frame));
        const Image image = must(target.read_image());
        CHECK(is_close(pixel_of(image, side / 2, side / 2), {188, 124, 0, 255}));
        CHECK(is_close(pixel_of(image, 0, 0), {0, 0, 124, 255}));
        side = 2 * side + 1;
    }
    pose.transforms()[0].translation = {-1.5F, 1.5F, 0};
    pose.update();
    const Image moved = must(renderer.picture(pose, 16, 16, frame));
    CHECK(is_close(pixel_of(moved, 1, 1), {188, 124, 0, 255}));
    CHECK(is_close(pixel_of(moved, 8, 8), {0, 0, 124, 255}));
}

TEST_CASE("on a clear background an edge keeps its colour, with its coverage as alpha", "[pbr]") {
    Scene scene;
    add(scene, square(1.5F), unlit({0.5F, 0.2F, 0, 1}));
    // With so many triangles, though out of sight, a software adapter takes its samples another way.
    if (GENERATE(false, true)) add(scene, {.positions = std::vector<Vector3>(400'000)}, unlit({}), {{99, 0, 0}});
    const Pose pose = must(Pose::create(scene));
    auto renderer = must(gfx::SceneRenderer::create(webgpu_device(), pose, {.environment = studio()}));
    const Image image = must(renderer.picture(pose, 8, 4, {Shot{}.view(), gfx::Colour{1, 1, 1, 0}}));
    CHECK(pixel_of(image, 0, 0).a == 0);
    // The resolve rounds to 8 bits, and dividing by alpha enlarges that error.
    CHECK(is_close(pixel_of(image, 2, 1), {188, 124, 0, 128}, 2));
    CHECK(is_close(pixel_of(image, 3, 1), {188, 124, 0, 255}));
}

TEST_CASE("a scene of any size, anywhere, is framed whole and large", "[pbr]") {
    const auto [scale, offset] = GENERATE(std::pair{1e-4F, 0.F}, std::pair{1e5F, 0.F}, std::pair{8.F, 1e6F});
    const auto [width, height] = GENERATE(std::pair{60U, 20U}, std::pair{20U, 60U});
    Scene scene;
    // Lying flat, it could not be seen from the front.
    const float tilt = GENERATE(0.F, -glm::half_pi<float>());
    add(scene, square(), unlit(Vector4(1)), {Vector3(offset), rotation_about({1, 0, 0}, tilt), Vector3(scale)});
    const Pose pose = must(Pose::create(scene));
    const Image image =
        must(must(gfx::SceneRenderer::create(webgpu_device(), pose, {.environment = studio(), .samples = 1}))
                 .picture(pose, width, height));
    Bounds seen;
    for (std::uint32_t y = 0; y < height; ++y) {
        for (std::uint32_t x = 0; x < width; ++x) {
            if (pixel_of(image, x, y).r == 255) seen.add(Vector3(x, y, 0));
        }
    }
    CHECK((seen.min.x > 0 && seen.min.y > 0 && seen.max.x < width - 1 && seen.max.y < height - 1));
    CHECK(std::max(seen.size().x, seen.size().y) >= 14);
}

TEST_CASE("a perspective camera sees its angle, between its planes, and the environment behind", "[pbr]") {
    Scene scene;
    add(scene, square(1), unlit(Vector4(1)), {{0, 0, -4}});
    add(scene, square(1), unlit({1, 0, 0, 1}), {{0, 0, -0.5F}});
    add(scene, square(99), unlit({1, 0, 0, 1}), {{0, 0, -11}});
    Shot shot;
    shot.frame.view = gfx::View{Transform{.scale = Vector3(3)}.matrix(),
                                {.vertical_angle = glm::half_pi<float>(), .near_plane = 1, .far_plane = 10}};
    shot.frame.background.reset();
    shot.renderer.environment = environment_of([](Vector3 direction) { return 2.F + direction; });
    const Photo photo = photograph(scene, shot);
    CHECK(std::ranges::count(photo.pixels, Vector4(1)) == 8 * 8);
    check_colour(photo.pixels.front(), 2.F + glm::normalize(Vector3(-31, 31, -32)));
}

TEST_CASE("a scene with nothing to draw is its background", "[pbr]") {
    Scene scene;
    add_light(scene, {}, {}, {0, 0, -1});
    if (GENERATE(true, false)) add(scene, {}, {});
    const auto taken = photograph(scene);
    CHECK(std::ranges::count(taken.pixels, Vector4(0, 0, 0, 1)) == 32 * 32);
}

TEST_CASE("a scene, pose, camera or target that does not fit is refused", "[pbr]") {
    const Device device = webgpu_device();
    const auto refused_with = [&](Primitive primitive, const Material& material, std::string_view phrase) {
        Scene scene;
        add(scene, std::move(primitive), material);
        const auto create = [&](const Pose& pose) {
            return gfx::SceneRenderer::create(device, pose, {.environment = studio()});
        };
        expect_error(Pose::create(scene).and_then(create), ErrorKind::invalid_argument, {phrase});
    };
    refused_with({.indices = std::vector<std::uint32_t>{0, 1, 4}, .positions = square().positions}, {},
                 "mesh 0: an index is 4");
    refused_with(square(), {.normal_texture = MaterialTexture{.image = 3}}, "image 3");

    Scene scene;
    add(scene, square(), {});
    const Scene twin = scene;
    const Pose pose = must(Pose::create(scene));
    expect_error(gfx::SceneRenderer::create(device, pose, {.samples = 2}), ErrorKind::invalid_argument, {"1 or 4"});
    expect_error(gfx::SceneRenderer::create(must(Device::open("cpu")), pose), ErrorKind::unsupported, {"WebGPU"});
    auto renderer = must(gfx::SceneRenderer::create(device, pose, {.environment = studio()}));
    expect_error(renderer.picture(must(Pose::create(twin)), 8, 8), ErrorKind::invalid_argument, {"another scene"});
    expect_error(renderer.picture(pose, 0, 8), ErrorKind::invalid_argument, {"0 by 8"});
    expect_error(renderer.picture(pose, 8, 8, {gfx::View{Matrix4(0)}}), ErrorKind::invalid_argument, {"camera"});
    expect_error(renderer.draw(pose, {}), ErrorKind::invalid_argument, {"empty"});
    expect_error(gfx::Environment::from_panorama(device, {}), ErrorKind::invalid_argument, {"0 by 0"});
    CHECK(must(renderer.picture(pose, 8, 8)).pixels.size() == 8 * 8 * 4);
}

}  // namespace
}  // namespace lanewise::test
