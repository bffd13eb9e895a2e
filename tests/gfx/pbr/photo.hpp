#pragma once
// Scenes made by hand, and pictures of scenes that are probed at places in the world.

#include "runtime/expect_error.hpp"
#include "runtime/webgpu_device.hpp"

#include <lanewise/gfx/scene_renderer.hpp>

#include <cstdint>
#include <source_location>
#include <vector>

namespace lanewise::test {

/// Counter-clockwise from +Z, with (0, 0) of its UVs at the top left.
Primitive square(float half_side = 0.5F);
/// Adds a root node with a mesh and a material of its own, and returns the node's index.
std::uint32_t add(Scene& scene, Primitive primitive, const Material& material, const Transform& transform = {});
void add_light(Scene& scene, const Light& light, Vector3 position, Vector3 direction);
/// One row of 8-bit texels, unfiltered.
MaterialTexture add_texture(Scene& scene, const std::vector<glm::u8vec4>& texels);
Material unlit(Vector4 colour);

const gfx::Environment& studio();
/// `radiance(direction)` in every direction.
gfx::Environment environment_of(Vector3 (*radiance)(Vector3));

/// An orthographic camera that looks along -Z.
struct Shot {
    Vector2 centre{0};
    float half_height = 2;
    std::uint32_t width = 32;
    std::uint32_t height = 32;
    gfx::FrameOptions frame{.background = gfx::Colour{}, .tone_mapping = gfx::ToneMapping::none};
    gfx::RendererOptions renderer{.samples = 1};

    [[nodiscard]] gfx::View view() const;
};

/// In linear light, with premultiplied alpha.
struct Photo {
    Shot shot;
    std::vector<Vector4> pixels;

    [[nodiscard]] Vector4 at(float x, float y) const;
};

Photo photograph(const Pose& pose, Shot shot = {});
Photo photograph(const Scene& scene, const Shot& shot = {});

/// Red, green and blue are each within `relative` of those expected, and 0.002 besides.
void check_colour(Vector3 found, Vector3 expected, float relative = 0.01F,
                  std::source_location at = std::source_location::current());

}  // namespace lanewise::test
