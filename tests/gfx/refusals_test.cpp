// Each misuse is an error that names its cause, and the device works afterwards.

#include "gfx/drawing.hpp"

namespace lanewise::test {
namespace {

using namespace gfx;

void refused(const auto& result, std::string_view phrase, std::source_location at = std::source_location::current()) {
    expect_error(result, ErrorKind::invalid_argument, {phrase}, at);
}

TEST_CASE("an error in a shader has its line and column", "[gfx]") {
    const Error error =
        error_of(Pipeline::compile(webgpu_device(), "\n\nfn f() { let x = missing; }", {.name = "sky.wgsl"}));
    CHECK(error.message().starts_with("sky.wgsl:3:18: "));
    CHECK(error.location()->line == 3);
    CHECK(error.location()->column == 18);
}

TEST_CASE("pipelines that cannot be made are refused", "[gfx]") {
    const Device device = webgpu_device();
    const std::string source = covering("@fragment fn shade() -> @location(0) vec4f { return vec4f(); }");
    refused(Pipeline::compile(device, source, {.vertex_entry = "absent"}), "absent");
    refused(Pipeline::compile(device, source, {.constants = {{"\xFF", 1}}}), "UTF-8");
    refused(Pipeline::compile(device, source, {.colours = std::vector<ColourOutput>(99)}), "99");
    refused(Pipeline::compile(device, source, {.colours = {{Format::depth16}}}), "wgsl");
    refused(Pipeline::compile(device, source, {.depth = DepthTest{Format::rgba8}}), "rgba8");
    refused(Pipeline::compile(device, source, {.samples = 3}), "3");
    refused(Pipeline::compile(device, source, {.vertices = std::vector<VertexLayout>(99)}), "99");
    refused(Pipeline::compile(device, source, {.vertices = {{.attributes = {{}}, .stride = 5}}}), "stride");
    refused(Pipeline::compile(device, "", {}), "wgsl");
    expect_error(Pipeline::compile(must(Device::open("cpu")), source), ErrorKind::unsupported, {"not a WebGPU device"});
}

TEST_CASE("textures and samplers that cannot be made or used are refused", "[gfx]") {
    const Device device = webgpu_device();
    refused(Texture::create(device, {.width = 0}), "0 by 1");
    refused(Texture::create(device, {.width = max_texture_side(device) + 1}), "a side has");
    refused(Texture::create(device, {.width = 2, .shape = Shape::cube}), "texture");
    refused(Texture::create(device, {.shape = Shape::cube, .layers = 5}), "texture");
    refused(Texture::create(device, {.layers = 2}), "Shape::array");
    refused(Texture::create(device, {.levels = 40}), "40");
    refused(Texture::create(device, {.samples = 0}), "texture");
    refused(Texture::upload(device, {.width = 2, .height = 2}), "0 bytes");
    refused(Sampler::create(device, {.magnify = Filter::nearest, .anisotropy = 4}), "sampler");

    const Texture texture = strip(device);
    refused(texture.layer(1), "no layer 1");
    refused(texture.level(1), "no level 1");
    refused(texture.write(device.stream(), std::vector{red}), "16 bytes");
    refused(texture.copy_to(device.stream(), must(device.alloc<float>(3))), "12 were given");
    refused(texture.read<double>(), "4 bytes");
    refused(strip(device, Format::rgba8, 4).read(), "resolve");
    refused(strip(device, Format::depth24_stencil8).read(), "depth24_stencil8");
    refused(strip(device, Format::depth32_float).write(device.stream(), std::vector<float>(4)), "write");
    refused(strip(device, Format::r8).read_image(), "r8");
    refused(Texture().read_image(), "empty");
    refused(Texture().generate_mipmaps(device.stream()), "empty");
}

TEST_CASE("bindings that do not fit the shader are refused", "[gfx]") {
    const Device device = webgpu_device();
    const Pipeline pipeline = must(Pipeline::compile(device, covering(R"(
        @group(0) @binding(0) var<uniform> tint: vec4f;
        @fragment fn shade() -> @location(0) vec4f { return tint; })"),
                                                     {.name = "tint"}));
    refused(pipeline.bind({}), "@group(0) of tint");
    refused(pipeline.bind({strip(device)}), "@group(0) of tint");
    refused(pipeline.bind({Binding::uniform(1.F)}, 99), "@group(99)");
    refused(pipeline.bind({must(device.alloc<float>(0))}), "no elements");
    refused(pipeline.bind({must(must(Device::open("cpu")).alloc<float>(4))}), "cpu");
    refused(pipeline.bind({Sampler()}), "empty");
    refused(Pipeline().bind({}), "empty");
    refused(render(device.stream(), {.colours = {{strip(device)}}, .draws = {{.pipeline = pipeline, .count = 3}}}),
            "nothing was drawn");
    const BindGroup group = must(pipeline.bind({must(device.alloc<float>(4))}));
    Draw other = bands(device, band_pipeline(device), {{}});
    other.bindings = {group};
    refused(render(device.stream(), {.colours = {{strip(device)}}, .draws = {other}}), "another pipeline");
}

TEST_CASE("a refused pass draws nothing, and spoils none of the work around it", "[gfx]") {
    const Device device = webgpu_device();
    const Stream stream = device.stream();
    const Texture target = strip(device);
    const Draw good = bands(device, band_pipeline(device), {{}});
    must(render(stream, {.colours = {{target}}, .draws = {good}}));

    const auto with = [&](auto change) {
        Draw bad = good;
        change(bad);
        return render(stream, {.colours = {{target, Colour{0, 1, 0}}}, .draws = {bad}});
    };
    refused(with([](Draw& draw) { draw.pipeline = {}; }), "draw 0: the pipeline is empty");
    refused(with([](Draw& draw) { draw.vertices.clear(); }), "takes 1 vertex buffers");
    refused(with([](Draw& draw) { draw.vertices = {{}}; }), "a vertex buffer");
    refused(with([](Draw& draw) { draw.instances = 1000; }), "nothing was drawn");
    refused(with([](Draw& draw) { draw.ranges = {{~0U, ~0U, ~0U, 0, ~0U}}; }), "nothing was drawn");
    refused(with([](Draw& draw) { draw.scissor = Rectangle{0, 0, 5, 1}; }), "nothing was drawn");
    refused(with([&](Draw& draw) { draw.indices = must(device.alloc<std::uint32_t>(3)); }), "nothing was drawn");
    refused(with([&](Draw& draw) { draw.indices = must(device.alloc<std::uint8_t>(4)); }), "16 or 32");
    refused(with([&](Draw& draw) { draw.indirect = must(device.alloc<std::uint32_t>(3)); }), "takes 16");

    refused(render(stream, {}), "no target");
    refused(render(stream, {.colours = {{strip(device, Format::rgba8)}}, .draws = {good}}), "nothing was drawn");
    refused(render(stream, {.colours = {{target}, {must(Texture::create(device, {}))}}}), "nothing was drawn");
    refused(render(stream, {.colours = {{.texture = target, .resolve = strip(device)}}}), "nothing was drawn");
    refused(render(stream, {.colours = {{strip(device, Format::depth16)}}}), "nothing was drawn");
    refused(render(stream, {.colours = std::vector<ColourTarget>(99, {target})}), "99");
    refused(render(stream, {.colours = {{must(Texture::create(device, {.shape = Shape::cube}))}}}), "Texture::layer");
    refused(render(stream, {.depth = DepthTarget{target}}), "no depth");
    refused(render(stream, {.depth = DepthTarget{strip(device, Format::depth16), 2.F}}), "nothing was drawn");
    refused(stream.record([&] { return render(stream, {.colours = {{target}}}); }), "recording");

    CHECK(pixels_of(target) == std::vector(4, red));
    must(device.wait());
}

}  // namespace
}  // namespace lanewise::test
