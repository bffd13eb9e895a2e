#pragma once
// What the tests of the render API share.

#include "runtime/expect_error.hpp"
#include "runtime/webgpu_device.hpp"

#include <lanewise/gfx.hpp>

#include <array>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <vector>

namespace lanewise::test {

using Pixel = std::array<std::uint8_t, 4>;

inline constexpr Pixel black{0, 0, 0, 255};
inline constexpr Pixel red{255, 0, 0, 255};
inline constexpr Pixel green{0, 255, 0, 255};
inline constexpr Pixel blue{0, 0, 255, 255};

inline bool is_near(Pixel found, Pixel expected, int tolerance = 1) {
    for (std::size_t channel = 0; channel < 4; ++channel) {
        if (std::abs(found[channel] - expected[channel]) > tolerance) return false;
    }
    return true;
}

/// Three vertices of it cover the target. Fragments get `at`, in pixels.
inline std::string covering(const std::string& fragment) {
    return R"(@vertex fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
                  return vec4f(vec2f(f32(index & 1u), f32(index >> 1u)) * 4 - 1, 0, 1); }
           )" +
           fragment;
}

/// An instance: a rectangle from `left` to `right` in clip space, as tall as the target.
struct Band {
    float left = -1;
    float right = 1;
    float depth = 0;
    Pixel colour = red;
};

/// A strip of four vertices, counter-clockwise, for each Band.
inline gfx::Pipeline band_pipeline(const Device& device, gfx::PipelineOptions options = {}) {
    options.vertices = {
        {.attributes = {{gfx::VertexFormat::float32x3}, {gfx::VertexFormat::unorm8x4}}, .per_instance = true}};
    options.topology = gfx::Topology::triangle_strip;
    return must(gfx::Pipeline::compile(device, R"(
        struct Corner { @builtin(position) position: vec4f, @location(0) colour: vec4f }
        @vertex fn place(@builtin(vertex_index) index: u32, @location(0) band: vec3f, @location(1) colour: vec4f) -> Corner {
            return Corner(vec4f(band[index & 1u], f32(index & 2u) - 1, band.z, 1), colour);
        }
        @fragment fn shade(corner: Corner) -> @location(0) vec4f { return corner.colour; })",
                                       options));
}

inline gfx::Draw bands(const Device& device, const gfx::Pipeline& pipeline, const std::vector<Band>& list) {
    return {.pipeline = pipeline,
            .vertices = {must(device.upload(list))},
            .count = 4,
            .instances = static_cast<std::uint32_t>(list.size())};
}

/// Four pixels across, so that each spans 0.5 in clip space.
inline gfx::Texture strip(const Device& device, gfx::Format format = gfx::Format::rgba8_srgb,
                          std::uint32_t samples = 1) {
    return must(gfx::Texture::create(device, {.width = 4, .format = format, .samples = samples}));
}

inline std::vector<Pixel> pixels_of(const gfx::Texture& texture) { return must(texture.read<Pixel>()); }

}  // namespace lanewise::test
