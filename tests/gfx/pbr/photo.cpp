#include "gfx/pbr/photo.hpp"

#include <cstring>
#include <numbers>

namespace lanewise::test {
namespace {

std::uint32_t add_root(Scene& scene, SceneNode node) {
    scene.stages.resize(1);
    scene.stages.front().roots.push_back(scene.nodes.size());
    scene.nodes.push_back(std::move(node));
    return scene.nodes.size() - 1;
}

template <class Texel>
Image image_of(std::uint32_t width, PixelType type, const std::vector<Texel>& texels) {
    const std::span bytes = std::as_bytes(std::span(texels));
    return {width, static_cast<std::uint32_t>(texels.size() / width), type, {bytes.begin(), bytes.end()}};
}

}  // namespace

Primitive square(float half_side) {
    const float h = half_side;
    return {.indices = std::vector<std::uint32_t>{0, 1, 2, 2, 1, 3},
            .positions = std::vector<Vector3>{{-h, -h, 0}, {h, -h, 0}, {-h, h, 0}, {h, h, 0}},
            .normals = std::vector(4, Vector3(0, 0, 1)),
            .uvs = {std::vector<Vector2>{{0, 1}, {1, 1}, {0, 0}, {1, 0}}},
            .bounds = {{-h, -h, 0}, {h, h, 0}}};
}

std::uint32_t add(Scene& scene, Primitive primitive, const Material& material, const Transform& transform) {
    primitive.material = scene.materials.size();
    scene.materials.push_back(material);
    const std::vector<float> weights(primitive.targets.size());
    scene.meshes.push_back({.primitives = {std::move(primitive)}, .weights = weights});
    return add_root(scene, {.transform = transform, .mesh = scene.meshes.size() - 1});
}

void add_light(Scene& scene, const Light& light, Vector3 position, Vector3 direction) {
    scene.lights.push_back(light);
    add_root(scene, {.transform = {position, Quaternion(Vector3(0, 0, -1), glm::normalize(direction))},
                     .light = scene.lights.size() - 1});
}

MaterialTexture add_texture(Scene& scene, const std::vector<glm::u8vec4>& texels) {
    using enum TextureSampling::Filter;
    scene.images.push_back(image_of(texels.size(), PixelType::rgba8, texels));
    return {.image = static_cast<std::uint32_t>(scene.images.size() - 1), .sampling = {nearest, nearest, std::nullopt}};
}

Material unlit(Vector4 colour) { return {.base_colour = colour, .unlit = true}; }

const gfx::Environment& studio() {
    static const auto& environment = *new gfx::Environment(must(gfx::Environment::studio(webgpu_device())));
    return environment;
}

gfx::Environment environment_of(Vector3 (*radiance)(Vector3)) {
    constexpr int rows = 64;
    constexpr float step = std::numbers::pi_v<float> / rows;
    std::vector<Vector4> texels;
    for (int row = 0; row < rows; ++row) {
        const float down = (static_cast<float>(row) + 0.5F) * step;
        for (int column = -rows; column < rows; ++column) {
            const float around = (static_cast<float>(column) + 0.5F) * step;
            texels.emplace_back(
                radiance({std::sin(down) * std::cos(around), std::cos(down), std::sin(down) * std::sin(around)}), 1);
        }
    }
    return must(gfx::Environment::from_panorama(webgpu_device(), image_of(2 * rows, PixelType::rgba_float, texels)));
}

gfx::View Shot::view() const {
    return {Transform{Vector3(centre, 50)}.matrix(),
            {.type = SceneCamera::Type::orthographic, .half_size = Vector2(half_height), .far_plane = 100}};
}

Vector4 Photo::at(float x, float y) const {
    const Vector2 size(shot.width, shot.height);
    const Vector2 place = size / 2.F + Vector2(x - shot.centre.x, shot.centre.y - y) * (size.y / 2 / shot.half_height);
    return pixels.at(static_cast<std::size_t>(place.y) * shot.width + static_cast<std::size_t>(place.x));
}

Photo photograph(const Pose& pose, Shot shot) {
    const Device device = webgpu_device();
    if (!shot.renderer.environment) shot.renderer.environment = studio();
    if (!shot.frame.view) shot.frame.view = shot.view();
    const auto target = must(gfx::Texture::create(device, {shot.width, shot.height, gfx::Format::rgba16_float}));
    must(must(gfx::SceneRenderer::create(device, pose, shot.renderer)).draw(pose, target, shot.frame));
    const Image image = must(target.read_image());
    Photo photo{shot, std::vector<Vector4>(std::size_t{shot.width} * shot.height)};
    std::memcpy(photo.pixels.data(), image.pixels.data(), image.pixels.size());
    return photo;
}

Photo photograph(const Scene& scene, const Shot& shot) { return photograph(must(Pose::create(scene)), shot); }

void check_colour(Vector3 found, Vector3 expected, float relative, std::source_location at) {
    INFO(at.file_name() << ':' << at.line());
    CAPTURE(found.r, found.g, found.b, expected.r, expected.g, expected.b);
    CHECK(glm::all(glm::lessThanEqual(glm::abs(found - expected), expected * relative + 0.002F)));
}

}  // namespace lanewise::test
