#include "gfx/drawing.hpp"

#include <lanewise/task.hpp>

#include <catch2/generators/catch_generators.hpp>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <random>

namespace lanewise::test {
namespace {

using namespace gfx;
using Pixels = std::vector<Pixel>;

std::vector<std::uint8_t> random_bytes(std::size_t count) {
    std::mt19937 random(count);
    std::vector<std::uint8_t> bytes(count);
    std::ranges::generate(bytes, [&] { return static_cast<std::uint8_t>(random()); });
    return bytes;
}

/// The four pixels that `expression` gives, with `x` from 0 to 3.
Pixels sampled(const Texture& texture, const std::string& type, const std::string& expression,
               const SamplerOptions& options = {}) {
    const Device device = must(texture.device());
    const std::string source = "@group(0) @binding(0) var t: " + type + "<f32>; @group(0) @binding(1) var s: sampler;" +
                               "@fragment fn shade(@builtin(position) at: vec4f) -> @location(0) vec4f {" +
                               "let x = floor(at.x); return " + expression + "; }";
    const Pipeline pipeline = must(Pipeline::compile(device, covering(source), {.colours = {{Format::rgba8}}}));
    const BindGroup group = must(pipeline.bind({texture, must(Sampler::create(device, options))}));
    const Texture target = strip(device, Format::rgba8);
    must(render(device.stream(),
                {.colours = {{target}}, .draws = {{.pipeline = pipeline, .bindings = {group}, .count = 3}}}));
    return pixels_of(target);
}

TEST_CASE("texels come back as they were written, whatever the row's length", "[gfx]") {
    const Device device = webgpu_device();
    const auto [format, bytes] =
        GENERATE(std::pair{Format::r8, 1U}, std::pair{Format::bgra8_srgb, 4U}, std::pair{Format::r32_uint, 4U});
    const std::uint32_t width = GENERATE(1, 7, 64, 257);
    const TextureOptions options{.width = width, .height = 5, .format = format, .shape = Shape::array, .layers = 3};
    const std::vector<std::uint8_t> texels = random_bytes(width * 5 * 3 * bytes);
    const Texture texture = must(Texture::create(device, options));
    CHECK(must(texture.read<std::uint8_t>()) == std::vector<std::uint8_t>(texels.size()));
    must(texture.write(device.stream(), texels));
    CHECK(must(texture.read<std::uint8_t>()) == texels);
    CHECK(std::ranges::equal(must(must(texture.layer(2)).read<std::uint8_t>()),
                             std::span(texels).last(texels.size() / 3)));

    const auto buffer = must(device.alloc<std::uint8_t>(texels.size()));
    const Texture copy = must(Texture::create(device, options));
    must(texture.copy_to(device.stream(), buffer));
    must(copy.copy_from(device.stream(), buffer));
    CHECK(must(buffer.read()) == texels);
    CHECK(must(copy.read<std::uint8_t>()) == texels);
}

TEST_CASE("a picture larger than one transfer is written whole", "[gfx]") {
    const Device device = webgpu_device();
    std::vector<std::uint32_t> texels(2100 * 2100);
    std::iota(texels.begin(), texels.end(), 0);
    const Texture texture = must(Texture::create(device, {.width = 2100, .height = 2100, .format = Format::r32_uint}));
    must(texture.write(device.stream(), texels));
    CHECK(std::ranges::equal(must(texture.read<std::uint32_t>()), texels));
}

TEST_CASE("an awaited read gives the texels as they were at the call", "[gfx]") {
    const Device device = webgpu_device();
    const Texture texture = must(Texture::create(device, {.width = 1, .height = 2}));
    const auto read = [&]() -> Task<Result<Pixels>> {
        LW_CO_TRY(texture.write(device.stream(), Pixels{red, green}));
        auto pending = texture.read_async<Pixel>();
        LW_CO_TRY(texture.write(device.stream(), Pixels{blue, blue}));
        co_return co_await pending;
    };
    CHECK(must(read().get()) == Pixels{red, green});
    const auto read_nothing = []() -> Task<Result<Pixels>> { co_return co_await Texture().read_async<Pixel>(); };
    expect_error(read_nothing().get(), ErrorKind::invalid_argument, {"empty"});
}

TEST_CASE("an image is in RGBA order whatever the target's format", "[gfx]") {
    const Device device = webgpu_device();
    const Format format = GENERATE(Format::rgba8, Format::bgra8, Format::bgra8_srgb, Format::rgba16_float);
    const Texture target = strip(device, format);
    must(render(device.stream(), {.colours = {{target, Colour{1, 0, 0}}}}));
    const Image image = must(target.read_image());
    REQUIRE(image.pixels.size() == 4 * bytes_per_pixel(image.type));
    const std::array real_red{1.F, 0.F, 0.F, 1.F};
    const void* expected = format == Format::rgba16_float ? static_cast<const void*>(&real_red) : &red;
    CHECK(std::memcmp(image.pixels.data(), expected, bytes_per_pixel(image.type)) == 0);
}

TEST_CASE("samplers wrap and filter", "[gfx]") {
    const Texture texture = must(Texture::create(webgpu_device(), {.width = 2}));
    must(texture.write(webgpu_device().stream(), Pixels{red, green}));
    const std::string across = "textureSample(t, s, vec2f(x / 2 + 0.25, 0.5))";
    CHECK(sampled(texture, "texture_2d", across) == Pixels{red, green, green, green});
    CHECK(sampled(texture, "texture_2d", across, {.wrap_u = Wrap::repeat}) == Pixels{red, green, red, green});
    CHECK(sampled(texture, "texture_2d", across, {.wrap_u = Wrap::mirror}) == Pixels{red, green, green, red});
    const std::string between = "textureSample(t, s, vec2f(0.375, 0.5))";
    CHECK(sampled(texture, "texture_2d", between, {.magnify = Filter::nearest})[0] == red);
    CHECK(is_near(sampled(texture, "texture_2d", between)[0], {191, 64, 0, 255}));
}

TEST_CASE("array layers and cube faces are drawn into and sampled", "[gfx]") {
    const Device device = webgpu_device();
    const Shape shape = GENERATE(Shape::array, Shape::cube);
    const Texture texture = must(Texture::create(device, {.format = Format::rgba8, .shape = shape, .layers = 6}));
    for (std::uint32_t layer = 0; layer < 6; ++layer) {
        must(render(device.stream(),
                    {.colours = {{must(texture.layer(layer)), Colour{static_cast<float>(layer) / 255}}}}));
    }
    const Pixels found = shape == Shape::array ? sampled(texture, "texture_2d_array",
                                                         "textureSample(t, s, vec2f(), array(0, 1, 3, 4)[u32(x)])")
                                               : sampled(texture, "texture_cube",
                                                         "textureSample(t, s, array(vec3f(1, 0, 0), vec3f(-1, 0, 0), "
                                                         "vec3f(0, -1, 0), vec3f(0, 0, 1))[u32(x)])");
    CHECK(found == Pixels{{0, 0, 0, 255}, {1, 0, 0, 255}, {3, 0, 0, 255}, {4, 0, 0, 255}});
}

TEST_CASE("the last mipmap level is the mean of every texel", "[gfx]") {
    const Device device = webgpu_device();
    const auto [width, height] = GENERATE(std::pair{16U, 16U}, std::pair{13U, 6U}, std::pair{1U, 9U});
    const std::vector<std::uint8_t> bytes = random_bytes(width * height);
    const std::vector<float> texels(bytes.begin(), bytes.end());
    const Texture texture =
        must(Texture::create(device, {width, height, Format::r32_float, Shape::flat, 1, all_levels}));
    must(texture.write(device.stream(), texels));
    must(texture.generate_mipmaps(device.stream()));
    const std::vector<float> last = must(must(texture.level(texture.info().levels - 1)).read<float>());
    REQUIRE(last.size() == 1);
    CHECK(std::abs(last[0] - std::reduce(texels.begin(), texels.end()) / static_cast<float>(texels.size())) < 1e-2);
}

TEST_CASE("an uploaded image is decoded from sRGB before it is averaged", "[gfx]") {
    const Device device = webgpu_device();
    const PixelType type = GENERATE(PixelType::rgba8, PixelType::rgba16);
    const bool srgb = GENERATE(true, false);
    // Black beside 0x80, which is 0.216 as sRGB.
    Image image{2, 1, type, std::vector<std::byte>(bytes_per_pixel(type))};
    image.pixels.resize(2 * bytes_per_pixel(type), std::byte{0x80});
    const Texture texture = must(Texture::upload(device, image, {.srgb = srgb}));
    const std::uint8_t mean = srgb ? 28 : 64;
    CHECK(is_near(sampled(texture, "texture_2d", "textureSampleLevel(t, s, vec2f(), 1)")[0], {mean, mean, mean, 64}));
}

}  // namespace
}  // namespace lanewise::test
