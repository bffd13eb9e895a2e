// Kernels and draws share buffers, in the stream's order.

#include "gfx/drawing.hpp"

#include <lanewise/lanewise.hpp>

#include <catch2/generators/catch_generators.hpp>

namespace lanewise::test {
namespace {

TEST_CASE("each pass draws what a kernel wrote just before it, though the buffer is then dropped", "[gfx]") {
    const Device device = webgpu_device();
    const Stream stream = GENERATE(true, false) ? device.stream() : must(device.create_stream());
    const gfx::Pipeline pipeline = band_pipeline(device);
    std::vector<gfx::Texture> frames;
    {
        const auto band = must(device.alloc<Band>(1));
        const auto arguments = must(device.alloc<std::uint32_t>(4));
        for (std::uint32_t frame = 0; frame < 100; ++frame) {
            const auto move = [frame](Index, Slice<Band> bands, Slice<std::uint32_t> words) {
                const float left = static_cast<float>(frame % 4) / 2 - 1;
                bands[0] = {left, left + 0.5F, 0, {0, 255, 0, 255}};
                words[0] = 4;
                words[1] = frame % 5 == 0 ? 0 : 1;
            };
            must(stream.launch(1, move, band, arguments));
            frames.push_back(strip(device));
            must(gfx::render(stream, {.colours = {{frames.back()}},
                                      .draws = {{.pipeline = pipeline, .vertices = {band}, .indirect = arguments}}}));
        }
    }
    for (std::uint32_t frame = 0; frame < frames.size(); ++frame) {
        std::vector<Pixel> expected(4, black);
        if (frame % 5 != 0) expected[frame % 4] = green;
        REQUIRE(pixels_of(frames[frame]) == expected);
    }
    must(stream.wait());
}

}  // namespace
}  // namespace lanewise::test
