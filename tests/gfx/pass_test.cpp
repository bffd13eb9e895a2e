#include "gfx/drawing.hpp"

#include <catch2/generators/catch_generators.hpp>

namespace lanewise::test {
namespace {

using namespace gfx;
using Pixels = std::vector<Pixel>;

TEST_CASE("instances are drawn over the clear colour, and a pass without one keeps what is there", "[gfx]") {
    const Device device = webgpu_device();
    const Pipeline pipeline = band_pipeline(device);
    const Texture target = strip(device);
    must(render(device.stream(), {.colours = {{target, Colour{0, 0, 1}}},
                                  .draws = {bands(device, pipeline, {{-1, -0.5F, 0, red}, {0, 0.5F, 0, green}})}}));
    CHECK(pixels_of(target) == Pixels{red, blue, green, blue});
    must(render(device.stream(),
                {.colours = {{target, std::nullopt}}, .draws = {bands(device, pipeline, {{0.5F, 1}})}}));
    CHECK(pixels_of(target) == Pixels{red, blue, green, red});
}

TEST_CASE("indices of either width, ranges and slices choose the vertices", "[gfx]") {
    const Device device = webgpu_device();
    const Pipeline pipeline =
        must(Pipeline::compile(device, R"(
        override shade = 0.0;
        @vertex fn place(@location(3) x: f32) -> @builtin(position) vec4f { return vec4f(x / 2 - 0.75, 0, 0, 1); }
        @fragment fn paint() -> @location(0) vec4f { return vec4f(0, shade, 0, 1); })",
                               {.constants = {{"shade", 1}},
                                .vertices = {{.attributes = {{VertexFormat::float32, 4, 3}}, .stride = 8}},
                                .topology = Topology::points}));
    const auto vertices = must(device.upload(std::vector<float>{9, 9, 9, 0, 9, 1, 9, 2, 9, 3}));
    const AnyBuffer indices = GENERATE(true, false)
                                  ? AnyBuffer(must(device.upload(std::vector<std::uint16_t>{0, 1, 2})))
                                  : AnyBuffer(must(device.upload(std::vector<std::uint32_t>{0, 1, 2})));
    const Texture target = strip(device);
    must(render(device.stream(), {.colours = {{target}},
                                  .draws = {{.pipeline = pipeline,
                                             .vertices = {must(vertices.slice(2, 8))},
                                             .indices = indices,
                                             .count = 1,
                                             .ranges = {{.count = 1, .first = 2, .base_vertex = 1}}}}}));
    CHECK(pixels_of(target) == Pixels{green, black, black, green});
}

TEST_CASE("the depth test keeps the nearest, and depth can be read", "[gfx]") {
    const Device device = webgpu_device();
    const Texture target = strip(device);
    const Texture depth = strip(device, Format::depth32_float);
    must(render(device.stream(), {.colours = {{target}},
                                  .depth = DepthTarget{depth},
                                  .draws = {bands(device, band_pipeline(device, {.depth = DepthTest{}}),
                                                  {{-1, 0, 0.25F, red}, {-0.5F, 0.5F, 0.5F, green}})}}));
    CHECK(pixels_of(target) == Pixels{red, red, green, black});
    CHECK(must(depth.read<float>()) == std::vector{0.25F, 0.25F, 0.5F, 1.F});
}

TEST_CASE("a stencil mask limits a later draw", "[gfx]") {
    const Device device = webgpu_device();
    DepthTest test{
        .format = Format::depth24_stencil8, .compare = Compare::always, .stencil = {.pass = StencilOperation::replace}};
    Draw mask = bands(device, band_pipeline(device, {.colours = {{.channels = 0}}, .depth = test}), {{-0.5F, 0.5F}});
    test.stencil = {.compare = Compare::equal};
    Draw fill = bands(device, band_pipeline(device, {.depth = test}), {{.colour = green}});
    mask.stencil_reference = fill.stencil_reference = 7;
    const Texture target = strip(device);
    must(render(device.stream(),
                {.colours = {{target}}, .depth = DepthTarget{strip(device, test.format)}, .draws = {mask, fill}}));
    CHECK(pixels_of(target) == Pixels{black, green, green, black});
}

TEST_CASE("culling follows the winding", "[gfx]") {
    const Device device = webgpu_device();
    const bool is_clockwise = GENERATE(false, true);
    const Pipeline pipeline = band_pipeline(
        device, {.cull = Cull::back, .front = is_clockwise ? Winding::clockwise : Winding::counter_clockwise});
    const Texture target = strip(device);
    must(render(device.stream(), {.colours = {{target}}, .draws = {bands(device, pipeline, {{-1, 0}, {1, 0}})}}));
    CHECK(pixels_of(target) == (is_clockwise ? Pixels{black, black, red, red} : Pixels{red, red, black, black}));
}

TEST_CASE("blending is in linear light on an sRGB target", "[gfx]") {
    const Device device = webgpu_device();
    const auto [format, half] =
        GENERATE(std::pair{Format::rgba8, std::uint8_t{128}}, std::pair{Format::rgba8_srgb, std::uint8_t{188}});
    const Texture target = strip(device, format);
    const Pipeline pipeline = band_pipeline(device, {.colours = {{format, alpha_blend}}});
    must(render(device.stream(), {.colours = {{target, Colour{0, 0, 1}}},
                                  .draws = {bands(device, pipeline, {{.colour = {255, 0, 0, 128}}})}}));
    CHECK(is_near(pixels_of(target)[0], {half, 0, half, 255}));
}

TEST_CASE("MSAA resolves an edge to its coverage", "[gfx]") {
    const Device device = webgpu_device();
    const Texture target = strip(device, Format::rgba8);
    const Pipeline pipeline = band_pipeline(device, {.colours = {{Format::rgba8}}, .samples = 4});
    must(render(device.stream(),
                {.colours = {{.texture = strip(device, Format::rgba8, 4), .resolve = target, .keep = false}},
                 .draws = {bands(device, pipeline, {{-1, -0.25F}})}}));
    const Pixels found = pixels_of(target);
    CHECK(found[0] == red);
    CHECK(is_near(found[1], {128, 0, 0, 255}));
    CHECK(found[2] == black);
}

TEST_CASE("one pass fills several targets from uniform and storage bindings", "[gfx]") {
    const Device device = webgpu_device();
    const Pipeline pipeline = must(Pipeline::compile(device, covering(R"(
        @group(0) @binding(0) var<uniform> gain: f32;
        @group(1) @binding(5) var<storage> values: array<f32>;
        struct Both { @location(0) real: f32, @location(1) whole: u32 }
        @fragment fn shade(@builtin(position) at: vec4f) -> Both { return Both(gain * values[u32(at.x)], u32(at.x)); })"),
                                                     {.colours = {{Format::r32_float}, {Format::r32_uint}}}));
    // The bind group alone keeps the buffer.
    const BindGroup values =
        must(pipeline.bind({Binding(must(device.upload(std::vector{1.F, 2.F, 3.F, 4.F}))).at(5)}, 1));
    const Texture real = strip(device, Format::r32_float);
    const Texture whole = strip(device, Format::r32_uint);
    must(render(device.stream(), {.colours = {{real}, {whole}},
                                  .draws = {{.pipeline = pipeline,
                                             .bindings = {must(pipeline.bind({Binding::uniform(3.F)})), values},
                                             .count = 3}}}));
    CHECK(must(real.read<float>()) == std::vector{3.F, 6.F, 9.F, 12.F});
    CHECK(must(whole.read<std::uint32_t>()) == std::vector<std::uint32_t>{0, 1, 2, 3});
}

TEST_CASE("a viewport and a scissor hold for their own draw only", "[gfx]") {
    const Device device = webgpu_device();
    const Pipeline pipeline = band_pipeline(device);
    Draw squeezed = bands(device, pipeline, {{-1, 0, 0, red}});
    squeezed.viewport = Rectangle{2, 0, 2, 1};
    Draw cut = bands(device, pipeline, {{.colour = green}});
    cut.scissor = Rectangle{1, 0, 1, 1};
    const Texture target = strip(device);
    must(render(device.stream(),
                {.colours = {{target}}, .draws = {squeezed, cut, bands(device, pipeline, {{-1, -0.5F, 0, blue}})}}));
    CHECK(pixels_of(target) == Pixels{blue, green, red, black});
}

TEST_CASE("a draw of nothing may have empty buffers", "[gfx]") {
    const Device device = webgpu_device();
    const Texture target = strip(device);
    must(render(device.stream(), {.colours = {{target}}, .draws = {bands(device, band_pipeline(device), {})}}));
    CHECK(pixels_of(target) == Pixels(4, black));
}

}  // namespace
}  // namespace lanewise::test
