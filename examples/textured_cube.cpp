// Draws a cube with a mipmapped texture, a depth buffer and 4x MSAA into textured_cube.png.

#include <lanewise/gfx.hpp>
#include <lanewise/maths.hpp>

#include <cstdio>
#include <vector>

namespace lw = lanewise;
namespace gfx = lanewise::gfx;

constexpr const char* source = R"(
@group(0) @binding(0) var<uniform> to_clip: mat4x4f;
@group(0) @binding(1) var pattern: texture_2d<f32>;
@group(0) @binding(2) var filtered: sampler;

struct Corner { @builtin(position) position: vec4f, @location(0) uv: vec2f, @location(1) light: f32 }

@vertex fn place(@location(0) position: vec3f, @location(1) normal: vec3f, @location(2) uv: vec2f) -> Corner {
    return Corner(to_clip * vec4f(position, 1), uv, 0.15 + max(dot(normal, vec3f(0.2, 0.8, 0.45)), 0));
}
@fragment fn shade(corner: Corner) -> @location(0) vec4f {
    return vec4f(textureSample(pattern, filtered, corner.uv).rgb * corner.light, 1);
}
)";

struct Corner {
    lw::Vector3 position, normal;
    lw::Vector2 uv;
};

struct Cube {
    std::vector<Corner> corners;
    std::vector<std::uint16_t> indices;
};

Cube make_cube() {
    Cube cube;
    const lw::Matrix3 axes(1);
    for (int face = 0; face < 6; ++face) {
        const lw::Vector3 normal = face < 3 ? axes[face] : -axes[face - 3];
        const lw::Vector3 right = axes[(face + 1) % 3];
        const lw::Vector3 up = glm::cross(normal, right);
        for (const int corner : {0, 1, 2, 2, 1, 3}) cube.indices.push_back(4 * face + corner);
        for (const lw::Vector2 uv : {lw::Vector2(0, 1), {1, 1}, {0, 0}, {1, 0}}) {
            cube.corners.push_back({normal + (2 * uv.x - 1) * right + (1 - 2 * uv.y) * up, normal, uv});
        }
    }
    return cube;
}

/// `lw::load_image` would read one from a file.
lw::Image make_chequers() {
    lw::Image image{.width = 256, .height = 256};
    for (int pixel = 0; pixel < 256 * 256; ++pixel) {
        const bool is_light = (pixel / 32 + pixel / 256 / 32) % 2 == 0;
        for (const int channel : {240, is_light ? 240 : 110, is_light ? 230 : 30, 255}) {
            image.pixels.push_back(static_cast<std::byte>(channel));
        }
    }
    return image;
}

lw::Result<void> draw(const char* path) {
    using enum gfx::VertexFormat;
    const lw::Device device = LW_TRY(lw::Device::open("webgpu"));
    const Cube cube = make_cube();
    const auto corners = LW_TRY(device.upload(cube.corners));
    const auto indices = LW_TRY(device.upload(cube.indices));
    const auto pattern = LW_TRY(gfx::Texture::upload(device, make_chequers()));
    const auto sampler = LW_TRY(gfx::Sampler::create(device, {.anisotropy = 8}));

    const auto pipeline =
        LW_TRY(gfx::Pipeline::compile(device, source,
                                      {.vertices = {{.attributes = {{float32x3}, {float32x3}, {float32x2}}}},
                                       .cull = gfx::Cull::back,
                                       .depth = gfx::DepthTest{},
                                       .samples = 4}));
    const lw::Matrix4 to_clip = lw::perspective(0.7F, 1, 0.1F, 100) * lw::look_at({3, 2.5F, 4}, {0, 0, 0});
    const auto bindings = LW_TRY(pipeline.bind({gfx::Binding::uniform(to_clip), pattern, sampler}));

    const auto picture = LW_TRY(gfx::Texture::create(device, {.width = 512, .height = 512}));
    const auto samples = LW_TRY(gfx::Texture::create(device, {.width = 512, .height = 512, .samples = 4}));
    const auto depth = LW_TRY(gfx::Texture::create(
        device, {.width = 512, .height = 512, .format = gfx::Format::depth32_float, .samples = 4}));
    const gfx::Pass pass{
        .colours = {{.texture = samples, .clear = gfx::Colour{0.02F, 0.03F, 0.05F}, .resolve = picture}},
        .depth = gfx::DepthTarget{depth},
        .draws =
            {{.pipeline = pipeline, .bindings = {bindings}, .vertices = {corners}, .indices = indices, .count = 36}},
    };
    LW_TRY(gfx::render(device.stream(), pass));
    return lw::save_png(LW_TRY(picture.read_image()), path);
}

int main(int count, char** arguments) {
    const lw::Result<void> outcome = draw(count > 1 ? arguments[1] : "textured_cube.png");
    if (!outcome) std::fprintf(stderr, "%s\n", outcome.error().message().c_str());
    return outcome ? 0 : 1;
}
