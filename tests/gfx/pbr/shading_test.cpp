// Shading against the specification's formulas, and against what energy conservation demands.

#include "gfx/pbr/photo.hpp"
#include "gfx/pbr/specification.hpp"

#include <catch2/generators/catch_generators.hpp>

#include <random>

namespace lanewise::test {
namespace {

namespace spec = specification;

/// A row of squares, each with its own material and normal, and each one pixel of the picture.
struct Swatches {
    Scene scene;
    std::vector<Vector3> normals;

    void add(const Material& material, Vector3 normal = {0, 0, 1}) {
        Primitive primitive = square();
        primitive.normals = std::vector(4, normal);
        test::add(scene, primitive, material, {Vector3(normals.size(), 0, 0)});
        normals.push_back(normal);
    }

    [[nodiscard]] std::vector<Vector4> colours(Shot shot) const {
        shot.centre.x = static_cast<float>(normals.size() - 1) / 2;
        shot.half_height = 0.5F;
        shot.width = normals.size();
        shot.height = 1;
        return photograph(scene, shot).pixels;
    }
};

Shot in_the_dark() {
    Shot shot;
    shot.frame.environment_intensity = 0;
    shot.renderer.shadows = false;
    return shot;
}

Shot in_a_furnace() {
    static const auto& white = *new gfx::Environment(environment_of([](Vector3) { return Vector3(1); }));
    Shot shot;
    shot.renderer.environment = white;
    return shot;
}

constexpr Material matte{.metallic = 0, .specular = 0};

TEST_CASE("direct light follows the specification's BRDF", "[pbr]") {
    const bool is_layered = GENERATE(false, true);
    std::mt19937 random(7);
    const auto between = [&](float low, float high) { return std::uniform_real_distribution(low, high)(random); };
    const auto colour = [&] { return Vector3{between(0, 1), between(0, 1), between(0, 1)}; };
    const Vector3 towards = glm::normalize(Vector3(0.7F, 0.3F, 0.6F));
    Swatches swatches;
    while (swatches.normals.size() < 200) {
        const Vector3 normal = glm::normalize(colour() - Vector3(0.5F, 0.5F, 0));
        if (normal.z < 0.1F || glm::dot(normal, towards) < 0.1F) continue;
        Material material{.base_colour = Vector4(colour(), 1),
                          .metallic = std::clamp(between(-1, 2), 0.F, 1.F),
                          .roughness = between(0.1F, 1),
                          .ior = between(1, 2.5F),
                          .specular = between(0, 1),
                          .specular_colour = colour() * 8.F};
        if (is_layered) {
            material.clearcoat = between(0.1F, 1);
            material.clearcoat_roughness = between(0.1F, 1);
            material.sheen_colour = colour();
            material.sheen_roughness = between(0.3F, 1);
        }
        swatches.add(material, normal);
    }
    const Light sun{.type = Light::Type::directional, .colour = {1, 0.8F, 0.5F}, .intensity = 3};
    add_light(swatches.scene, sun, {}, -towards);
    const std::vector<Vector4> found = swatches.colours(in_the_dark());
    for (std::size_t index = 0; index < found.size(); ++index) {
        const Vector3 normal = swatches.normals[index];
        const Vector3 brdf = spec::brdf(swatches.scene.materials[index], normal, {0, 0, 1}, towards);
        CAPTURE(index, is_layered);
        // The sheen's albedo comes from a table.
        check_colour(found[index], brdf * sun.colour * sun.intensity * glm::dot(normal, towards),
                     is_layered ? 0.02F : 0.003F);
    }
}

TEST_CASE("point and spot lights fade with distance, range and angle", "[pbr]") {
    const bool is_spot = GENERATE(false, true);
    Swatches swatches;
    for (int index = 0; index < 12; ++index) swatches.add(matte);
    const Light light{.type = is_spot ? Light::Type::spot : Light::Type::point,
                      .intensity = 90,
                      .range = 10,
                      .inner_cone_angle = 0.3F,
                      .outer_cone_angle = 0.9F};
    add_light(swatches.scene, light, {0, 0, 4}, {0, 0, -1});
    const std::vector<Vector4> found = swatches.colours(in_the_dark());
    for (std::size_t x = 0; x < found.size(); ++x) {
        const double distance = std::hypot(x, 4.0);
        const double cosine = 4 / distance;
        const double cone = std::clamp((cosine - std::cos(0.9)) / (std::cos(0.3) - std::cos(0.9)), 0.0, 1.0);
        const double window = std::clamp(1 - std::pow(distance / 10, 4), 0.0, 1.0);
        check_colour(found[x],
                     Vector3(90 * window / (distance * distance) * (is_spot ? cone * cone : 1) * cosine / spec::pi));
    }
}

TEST_CASE("in a white furnace a material that absorbs nothing cannot be seen", "[pbr]") {
    const Material kinds[] = {{.metallic = 1},
                              {.metallic = 0},
                              {.metallic = 0.5F, .ior = 2.4F},
                              {.metallic = 0,
                               .clearcoat = 1,
                               .clearcoat_roughness = 0.4F,
                               .sheen_colour = Vector3(1),
                               .sheen_roughness = 0.5F},
                              {.metallic = 0, .transmission = 1, .thickness = 0.1F}};
    Swatches swatches;
    for (Material material : kinds) {
        for (const float roughness : {0.F, 0.2F, 0.5F, 0.8F, 1.F}) {
            material.roughness = roughness;
            for (const double cosine : {0.05, 0.3, 0.7, 1.0}) swatches.add(material, spec::at_cosine(cosine));
        }
    }
    Shot shot = in_a_furnace();
    shot.frame.background = gfx::Colour{.alpha = 0};
    // What glass shows of the other swatches is white too.
    for (const Vector4 found : swatches.colours(shot)) check_colour(found, Vector3(1), 0.005F);
}

TEST_CASE("under a uniform sky a dark surface reflects the integral of its BRDF", "[pbr]") {
    Swatches swatches;
    for (const float roughness : {0.3F, 0.6F, 1.F}) {
        for (const double cosine : {0.2, 0.6, 0.95}) {
            Material material{.base_colour = {0, 0, 0, 1}, .metallic = 0, .roughness = roughness};
            swatches.add(material, spec::at_cosine(cosine));
            material.specular = 0;
            material.sheen_colour = {1, 0.5F, 0};
            material.sheen_roughness = roughness;
            swatches.add(material, spec::at_cosine(cosine));
        }
    }
    const std::vector<Vector4> found = swatches.colours(in_a_furnace());
    for (std::size_t index = 0; index < found.size(); ++index) {
        const Material& material = swatches.scene.materials[index];
        const spec::Triple view = spec::at_cosine(swatches.normals[index].z);
        const auto brdf = [&](spec::Triple l) {
            if (material.specular > 0) return spec::brdf(material, {0, 0, 1}, view, l);
            return spec::Triple(material.sheen_colour) * spec::sheen_brdf({0, 0, 1}, view, l, material.sheen_roughness);
        };
        CAPTURE(index);
        // Later bounces, which the BRDF lacks, add up to 6% of a dielectric's reflection.
        check_colour(found[index], spec::albedo(brdf, 200), 0.06F);
    }
}

TEST_CASE("a mirror shows the panorama's direction, and a matte surface its cosine-weighted mean", "[pbr]") {
    Swatches swatches;
    for (const Vector3 normal : {Vector3(0, 0, 1), {1, 0, 1}, {-1, 0, 1}, {0, 1, 1}, {0, -1, 1}, {1, 2, 0.3F}}) {
        swatches.add({.roughness = 0}, glm::normalize(normal));
        swatches.add(matte, glm::normalize(normal));
    }
    Shot shot;
    shot.renderer.environment = environment_of([](Vector3 direction) { return 2.F + direction; });
    const std::vector<Vector4> found = swatches.colours(shot);
    for (std::size_t index = 0; index < found.size(); index += 2) {
        const Vector3 normal = swatches.normals[index];
        check_colour(found[index], 2.F + glm::reflect(Vector3(0, 0, -1), normal));
        check_colour(found[index + 1], 2.F + normal * (2.F / 3), 0.02F);
    }
}

TEST_CASE("emission is scaled by its strength and the exposure, and tone-mapped as PBR Neutral", "[pbr]") {
    std::mt19937 random(3);
    std::uniform_real_distribution<float> unit;
    Swatches swatches;
    for (int step = 0; step < 60; ++step) {
        swatches.add({.emissive = {unit(random), unit(random), unit(random)},
                      .emissive_strength = std::pow(1.15F, step - 30.F)});
    }
    Shot shot = in_the_dark();
    shot.frame.exposure = 2;
    shot.frame.tone_mapping = gfx::ToneMapping::pbr_neutral;
    const std::vector<Vector4> found = swatches.colours(shot);
    for (std::size_t index = 0; index < found.size(); ++index) {
        const Material& material = swatches.scene.materials[index];
        check_colour(found[index], spec::pbr_neutral(material.emissive * material.emissive_strength * 2.F), 0.002F);
    }
}

TEST_CASE("occlusion dims the environment's light, and not a lamp's", "[pbr]") {
    Swatches swatches;
    Material material = matte;
    material.occlusion_strength = 0.5F;
    material.occlusion_texture = add_texture(swatches.scene, {{51, 255, 255, 255}});
    swatches.add(material);
    add_light(swatches.scene, {.type = Light::Type::directional, .intensity = spec::pi}, {}, {0, 0, -1});
    check_colour(swatches.colours(in_a_furnace())[0], Vector3(0.6F + 1));
}

TEST_CASE("a volume absorbs by Beer's law, over a thickness that scales with its node", "[pbr]") {
    Scene scene;
    add(scene, square(4), unlit({0.8F, 0.8F, 0.8F, 1}), {{0, 0, -5}});
    const Material glass{.base_colour = {1, 1, 0.5F, 1},
                         .metallic = 0,
                         .roughness = 0,
                         .specular = 0,
                         .transmission = 1,
                         .thickness = 0.5F,
                         .attenuation_distance = 0.25F,
                         .attenuation_colour = {0.5F, 0.9F, 1}};
    add(scene, square(), glass, {{-1, 0, 0}});
    add(scene, square(), glass, {.translation = {1, 0, 0}, .scale = {1, 1, 2}});
    const Photo photo = photograph(scene, in_the_dark());
    check_colour(photo.at(-1, 0), 0.8F * Vector3(0.25F, 0.81F, 0.5F));
    check_colour(photo.at(1, 0), 0.8F * Vector3(0.0625F, 0.6561F, 0.5F));
}

TEST_CASE("a volume shifts what is behind it by Snell's law", "[pbr]") {
    Scene scene;
    add(scene, square(2), unlit({1, 1, 1, 1}), {{-2, 0, -5}});
    Primitive prism = square(2);
    prism.normals = std::vector(4, Vector3(spec::at_cosine(std::cos(0.8))));
    add(scene, prism, {.metallic = 0, .roughness = 0, .specular = 0, .transmission = 1, .thickness = 3});
    const Photo photo = photograph(scene, in_the_dark());
    const float edge = 3 * std::sin(0.8F - std::asin(std::sin(0.8F) / 1.5F));
    check_colour(photo.at(edge - 0.2F, 0), Vector3(1));
    check_colour(photo.at(edge + 0.2F, 0), Vector3(0));
}

TEST_CASE("each kind of light casts a shadow, through a mask's holes, and leaves the rest unspotted", "[pbr]") {
    const Light::Type type = GENERATE(Light::Type::directional, Light::Type::spot, Light::Type::point);
    Scene scene;
    add(scene, square(2), matte);
    Material grille{.base_colour_texture = add_texture(scene, {{0, 0, 0, 255}, {0, 0, 0, 0}}),
                    .alpha_mode = AlphaMode::mask};
    // It is out of the picture, and half-way from the light to the origin.
    add(scene, square(), grille, {{0, 3, 3}});
    add_light(scene, {.type = type, .intensity = type == Light::Type::directional ? 3.F : 200.F}, {0, 6, 6},
              {0, -1, -1});
    Shot shot = in_the_dark();
    const Photo bare = photograph(scene, shot);
    shot.renderer.shadows = true;
    const Photo shaded = photograph(scene, shot);
    CHECK(bare.at(-0.25F, 0).r > 0.3F);
    check_colour(shaded.at(-0.25F, 0), Vector3(0));
    for (const Vector2 lit : {Vector2(0.25F, 0), {-1.5F, 0}, {-0.25F, 1.5F}, {-0.25F, -1.5F}, {1.9F, -1.9F}}) {
        check_colour(shaded.at(lit.x, lit.y), bare.at(lit.x, lit.y));
    }
}

}  // namespace
}  // namespace lanewise::test
