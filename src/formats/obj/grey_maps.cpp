#include "formats/obj/grey_maps.hpp"

#include <algorithm>
#include <cstring>
#include <ranges>

namespace lanewise::formats::obj {
namespace {

constexpr int alpha = 3;

std::uint8_t level(const Image& image, std::size_t pixel, int channel) {
    const std::byte* at = &image.pixels[(pixel * 4 + channel) * (bytes_per_pixel(image.type) / 4)];
    if (image.type == PixelType::rgba8) return static_cast<std::uint8_t>(*at);
    if (image.type == PixelType::rgba16) {
        std::uint16_t wide = 0;
        std::memcpy(&wide, at, sizeof wide);
        return wide >> 8;
    }
    float linear = 0;
    std::memcpy(&linear, at, sizeof linear);
    return static_cast<std::uint8_t>(std::clamp(linear, 0.F, 1.F) * 255);
}

auto pixels_of(const Image& image) { return std::views::iota(std::size_t{0}, std::size_t{image.width} * image.height); }

}  // namespace

bool is_grey(const Image& image) {
    constexpr int jpeg_noise = 16;
    return std::ranges::all_of(pixels_of(image), [&](std::size_t pixel) {
        const auto [least, most] =
            std::minmax({level(image, pixel, 0), level(image, pixel, 1), level(image, pixel, 2)});
        return most - least <= jpeg_noise;
    });
}

Image with_channel(const Image* base, int channel, const Image& map) {
    const auto is_clear = [&](std::size_t pixel) { return level(map, pixel, alpha) != 255; };
    const int source = channel == alpha && std::ranges::any_of(pixels_of(map), is_clear) ? alpha : 0;
    const Image& sized = base != nullptr ? *base : map;
    Image result{.width = sized.width, .height = sized.height};
    result.pixels.resize(pixels_of(result).size() * 4);
    for (const std::size_t pixel : pixels_of(result)) {
        for (int each = 0; each < 4; ++each) {
            result.pixels[pixel * 4 + each] =
                std::byte{base != nullptr ? level(*base, pixel, each) : std::uint8_t{255}};
        }
        const std::size_t y = pixel / result.width * map.height / result.height;
        const std::size_t x = pixel % result.width * map.width / result.width;
        result.pixels[pixel * 4 + channel] = std::byte{level(map, y * map.width + x, source)};
    }
    return result;
}

}  // namespace lanewise::formats::obj
