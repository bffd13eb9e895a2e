// Where meshes land, which of their faces show, and in what order.

#include "gfx/pbr/photo.hpp"

#include <catch2/generators/catch_generators.hpp>

#include <algorithm>
#include <random>

namespace lanewise::test {
namespace {

constexpr Vector4 bright{1, 1, 1, 1};
constexpr Vector3 nothing{0};

/// A matte square's colour is then 2 plus two thirds of its normal.
Shot showing_normals() {
    static const auto& ramp = *new gfx::Environment(environment_of([](Vector3 direction) { return 2.F + direction; }));
    Shot shot;
    shot.renderer.environment = ramp;
    return shot;
}

void check_normal(Vector3 found, Vector3 normal, std::source_location at = std::source_location::current()) {
    check_colour(found, 2.F + glm::normalize(normal) * (2.F / 3), 0.02F, at);
}

constexpr Material chalk{.metallic = 0, .specular = 0};

TEST_CASE("a mirrored node shows its front, and only a double-sided material its back", "[pbr]") {
    const bool has_normals = GENERATE(true, false);
    Material material = chalk;
    material.double_sided = GENERATE(true, false);
    Primitive primitive = square();
    if (!has_normals) primitive.normals = {};
    const Quaternion tilt = rotation_about({0, 1, 0}, 0.5F);
    Scene scene;
    add(scene, primitive, material, {{-1, 1, 0}, tilt});
    add(scene, primitive, material, {{1, 1, 0}, tilt, {-1, 1, 1}});
    add(scene, primitive, material, {{-1, -1, 0}, tilt, {-1, 1, -1}});
    add(scene, primitive, material, {{1, -1, 0}, tilt, {1, 1, -1}});
    const Photo photo = photograph(scene, showing_normals());
    for (const float x : {-1.F, 1.F}) {
        check_normal(photo.at(x, 1), tilt * Vector3(0, 0, 1));
        check_colour(photo.at(x, -1), material.double_sided ? Vector3(photo.at(x, 1)) : nothing);
    }
}

TEST_CASE("normals stay perpendicular under an uneven scale", "[pbr]") {
    Primitive primitive = square();
    primitive.normals = std::vector(4, glm::normalize(Vector3(1, 0, 1)));
    Scene scene;
    add(scene, primitive, chalk, {.scale = {3, 1, 1}});
    check_normal(photograph(scene, showing_normals()).at(0, 0), {1, 0, 3});
}

TEST_CASE("a normal map leans the same way with tangents or without, mirrored or from behind", "[pbr]") {
    Scene scene;
    Material material = chalk;
    material.double_sided = true;
    material.normal_scale = 2;
    material.normal_texture = add_texture(scene, {{153, 179, 230, 255}});
    Primitive primitive = square();
    if (GENERATE(true, false)) primitive.tangents = std::vector(4, Vector4(1, 0, 0, 1));
    add(scene, primitive, material, {{-1, 1, 0}});
    add(scene, primitive, material, {.translation = {1, 1, 0}, .scale = {-1, 1, 1}});
    add(scene, primitive, material, {.translation = {-1, -1, 0}, .scale = {-1, 1, -1}});
    const Photo photo = photograph(scene, showing_normals());
    check_normal(photo.at(-1, 1), {0.4F, 0.8F, 0.8F});
    check_normal(photo.at(1, 1), {-0.4F, 0.8F, 0.8F});
    check_normal(photo.at(-1, -1), {0.4F, -0.8F, 0.8F});
}

TEST_CASE("opaque ignores alpha, a mask cuts at its threshold, and blending goes from far to near", "[pbr]") {
    Scene scene;
    const auto with = [&](AlphaMode mode, Vector4 colour, Vector3 place) {
        add(scene, square(), {.base_colour = colour, .alpha_mode = mode, .unlit = true}, {place});
    };
    with(AlphaMode::opaque, {1, 1, 1, 0}, {-1, 1, 0});
    with(AlphaMode::mask, {1, 1, 1, 0.5F}, {0, 1, 0});
    with(AlphaMode::mask, {1, 1, 1, 0.49F}, {1, 1, 0});
    with(AlphaMode::blend, {0, 1, 0, 0.5F}, {0, -1, 1});
    with(AlphaMode::blend, {1, 0, 0, 0.5F}, {0, -1, 2});
    with(AlphaMode::blend, {0, 0, 1, 0.5F}, {0, -1, 0});
    with(AlphaMode::blend, {0, 0, 1, 0.5F}, {-1, 1, -1});
    Shot shot;
    shot.frame.background = gfx::Colour{.alpha = 0};
    const Photo photo = photograph(scene, shot);
    CHECK(photo.at(-1, 1) == bright);
    CHECK(photo.at(0, 1) == bright);
    CHECK(photo.at(1, 1) == Vector4(0));
    CHECK(photo.at(0, -1) == Vector4(0.5F, 0.25F, 0.125F, 0.875F));
}

TEST_CASE("vertex colours of 16 bits multiply the base colour, and 65535 is 1", "[pbr]") {
    // A triangle about the origin, each of whose corners is (65535, 32768, 0).
    constexpr std::string_view file =
        R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "COLOR_0": 1}, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorFactor": [1, 0.5, 1, 1]}, "extensions": {"KHR_materials_unlit": {}}}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [-1, -1, 0], "max": [1, 1, 0]},
                      {"bufferView": 0, "byteOffset": 36, "componentType": 5123, "normalized": true, "count": 3, "type": "VEC4"}],
        "bufferViews": [{"buffer": 0, "byteLength": 60}],
        "buffers": [{"byteLength": 60, "uri": "data:application/octet-stream;base64,AACAvwAAgL8AAAAAAACAPwAAgL8AAAAAAAAAAAAAgD8AAAAA//8AgAAA/////wCAAAD/////AIAAAP//"}]})";
    const Scene scene = must(load_scene(std::as_bytes(std::span(file)), "colours.gltf"));
    check_colour(photograph(scene).at(0, 0), {1, 0.25F, 0}, 0);
}

TEST_CASE("each texture reads its own UV set, through its own transform", "[pbr]") {
    Scene scene;
    Material material = unlit(bright);
    material.base_colour_texture =
        add_texture(scene, {{255, 0, 0, 255}, {0, 255, 0, 255}, {0, 0, 255, 255}, {255, 255, 255, 255}});
    material.base_colour_texture->uv_set = 1;
    Primitive primitive = square();
    primitive.uvs.emplace_back(std::vector(4, Vector2(0.3F, 0.15F)));
    add(scene, primitive, material, {{-1, 1, 0}});
    material.base_colour_texture->rotation = glm::half_pi<float>();
    material.base_colour_texture->scale = {1, 2};
    material.base_colour_texture->offset = {0.3F, 0};
    add(scene, primitive, material, {{1, 1, 0}});
    material.base_colour_texture = {.sampling = material.base_colour_texture->sampling, .uv_set = 7};
    add(scene, primitive, material, {{0, -1, 0}});
    const Photo photo = photograph(scene);
    check_colour(photo.at(-1, 1), {0, 1, 0});
    check_colour(photo.at(1, 1), {0, 0, 1});
    check_colour(photo.at(0, -1), {1, 0, 0});
}

TEST_CASE("joints place a skinned mesh, whatever its node's transform and the sum of its weights", "[pbr]") {
    Primitive primitive = square();
    using Joints = std::array<std::uint16_t, 4>;
    primitive.joint_sets = {{std::vector(4, Joints{0, 0, 0, 0}), std::vector(4, Vector4(0, 0.3F, 0, 0))},
                            {std::vector(4, Joints{0, 0, 0, 1}), std::vector(4, Vector4(0, 0, 0, 0.1F))}};
    Scene scene;
    const std::uint32_t node = add(scene, primitive, chalk, {.translation = {-30, 0, 0}, .scale = {-1, 1, 1}});
    const Quaternion tilt = rotation_about({1, 0, 0}, 0.6F);
    scene.nodes.push_back({.transform = {{1, 0, 0}, tilt}});
    scene.nodes.push_back({.transform = {{1, 8, 0}, tilt}});
    scene.stages.front().roots = {0, 1, 2};
    scene.skins.push_back({.joints = {1, 2}, .inverse_bind_matrices = std::vector(2, Matrix4(1))});
    scene.nodes[node].skin = 0;
    Shot shot = showing_normals();
    shot.centre.y = 2;
    const Photo photo = photograph(scene, shot);
    check_normal(photo.at(1, 2), tilt * Vector3(0, 0, 1));
    check_colour(photo.at(1, 1.3F), nothing);
    check_colour(photo.at(0.3F, 2), nothing);
}

TEST_CASE("morph targets move positions, normals and colours by each node's weights", "[pbr]") {
    Primitive primitive = square();
    primitive.colours = std::vector(4, Vector4(0.5F, 1, 1, 1));
    primitive.targets = {
        {.positions = std::vector(4, Vector3(20, 0, 0))},
        {.normals = std::vector(4, Vector3(0, 1, 0)), .colours = std::vector(4, Vector4(0.5F, 0, 0, 0))}};
    Scene scene;
    // At rest both lie outside the picture.
    add(scene, primitive, chalk, {{-11, 0, 0}});
    add(scene, primitive, chalk, {{11, 0, 0}});
    scene.nodes[0].weights = {0.5F, 1};
    scene.nodes[1].weights = {-0.5F, 0};
    const Photo photo = photograph(scene, showing_normals());
    check_normal(photo.at(-1, 0), {0, 1, 1});
    check_normal(Vector3(photo.at(1, 0)) * Vector3(2, 1, 1), {0, 0, 1});
    check_colour(photo.at(0, 0), nothing);
}

TEST_CASE("instances are placed within their node, and may be mirrored or out of sight", "[pbr]") {
    Scene scene;
    add(scene, square(0.25F), unlit(bright), {{0, 1, 0}});
    scene.nodes[0].instances =
        std::vector{Transform{{-1, 0, 0}}.matrix(), Transform{{50, 0, 0}}.matrix(), Transform{{1, 0, 0}}.matrix(),
                    Transform{.translation = {0, -2, 0}, .scale = {1, -1, 1}}.matrix()};
    const Photo photo = photograph(scene);
    CHECK(std::ranges::count(photo.pixels, bright) == 3 * 4 * 4);
    for (const Vector2 place : {Vector2(-1, 1), {1, 1}, {0, -1}}) CHECK(photo.at(place.x, place.y) == bright);
}

TEST_CASE("points and lines without normals show their colour", "[pbr]") {
    Scene scene;
    const Material material{.base_colour = {0.5F, 0, 0, 1}, .emissive = {0, 0.25F, 0}};
    add(scene, {.mode = PrimitiveMode::points, .positions = std::vector<Vector3>{{1.0625F, 1.0625F, 0}}}, material);
    add(scene,
        {.mode = PrimitiveMode::line_strip,
         .positions = std::vector<Vector3>{{-3, 0.0625F, 0}, {0, 0.0625F, 0}, {3, 0.0625F, 0}}},
        material);
    const auto taken = photograph(scene);
    CHECK(std::ranges::count(taken.pixels, Vector4(0.5F, 0.25F, 0, 1)) == 1 + 32);
}

TEST_CASE("a mesh larger than a buffer draws the same in parts", "[pbr]") {
    std::mt19937 random(5);
    std::uniform_real_distribution<float> spread(-1, 1);
    const auto vectors = [&] {
        std::vector<Vector3> values(300);
        std::ranges::generate(values, [&] { return Vector3{spread(random), spread(random), spread(random)}; });
        return values;
    };
    Primitive primitive{
        .positions = vectors(), .normals = vectors(), .targets = {{.positions = vectors()}, {.normals = vectors()}}};
    if (GENERATE(true, false)) {
        std::vector<std::uint32_t> indices(900);
        std::ranges::generate(indices, [&] { return random() % 300; });
        primitive.indices = indices;
    }
    Scene scene;
    add(scene, primitive, chalk);
    scene.nodes[0].weights = {1, 0.5F};
    Shot shot = showing_normals();
    const Photo whole = photograph(scene, shot);
    shot.renderer.max_buffer_bytes = 1000;
    CHECK(std::ranges::count(whole.pixels, Vector4(0, 0, 0, 1)) < 700);
    CHECK(std::ranges::equal(photograph(scene, shot).pixels, whole.pixels));
}

}  // namespace
}  // namespace lanewise::test
