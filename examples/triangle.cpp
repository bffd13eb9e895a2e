// Draws a triangle, with no window, into triangle.png.

#include <lanewise/gfx.hpp>

#include <array>
#include <cstdio>

namespace lw = lanewise;
namespace gfx = lanewise::gfx;

constexpr const char* source = R"(
struct Corner { @builtin(position) position: vec4f, @location(0) colour: vec3f }

@vertex fn place(@location(0) position: vec2f, @location(1) colour: vec3f) -> Corner {
    return Corner(vec4f(position, 0, 1), colour);
}
@fragment fn shade(corner: Corner) -> @location(0) vec4f { return vec4f(corner.colour, 1); }
)";

struct Corner {
    float x, y, red, green, blue;
};

lw::Result<void> draw(const char* path) {
    using enum gfx::VertexFormat;
    const lw::Device device = LW_TRY(lw::Device::open("webgpu"));
    const auto corners =
        LW_TRY(device.upload(std::array<Corner, 3>{{{0, .8F, 1, 0, 0}, {-.8F, -.8F, 0, 1, 0}, {.8F, -.8F, 0, 0, 1}}}));
    const auto pipeline =
        LW_TRY(gfx::Pipeline::compile(device, source, {.vertices = {{.attributes = {{float32x2}, {float32x3}}}}}));
    const auto picture = LW_TRY(gfx::Texture::create(device, {.width = 512, .height = 512}));
    LW_TRY(gfx::render(device.stream(),
                       {.colours = {{picture}}, .draws = {{.pipeline = pipeline, .vertices = {corners}, .count = 3}}}));
    return lw::save_png(LW_TRY(picture.read_image()), path);
}

int main(int count, char** arguments) {
    const lw::Result<void> outcome = draw(count > 1 ? arguments[1] : "triangle.png");
    if (!outcome) std::fprintf(stderr, "%s\n", outcome.error().message().c_str());
    return outcome ? 0 : 1;
}
