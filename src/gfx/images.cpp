// Textures from images, and images from textures.

#include "formats/half_float.hpp"
#include "gfx/formats.hpp"
#include "gfx/srgb.hpp"
#include "message/message.hpp"

#include <lanewise/gfx/texture.hpp>

#include <algorithm>
#include <cstring>

namespace lanewise::gfx {
namespace {

constexpr float largest_half = 65'504;

template <class Channel, class Convert>
Result<std::vector<std::uint16_t>> halves_from(const Image& image, Convert convert) {
    const std::size_t count = image.pixels.size() / sizeof(Channel);
    return detail::filled_vector<std::uint16_t>(count, [&](void* to) -> Result<void> {
        for (std::size_t index = 0; index < count; ++index) {
            Channel channel{};
            std::memcpy(&channel, &image.pixels[index * sizeof channel], sizeof channel);
            static_cast<std::uint16_t*>(to)[index] = formats::half_from_float(convert(channel, index % 4 == 3));
        }
        return {};
    });
}

Result<std::vector<std::uint16_t>> linear_halves(const Image& image, bool srgb) {
    if (image.type == PixelType::rgba_float) {
        return halves_from<float>(image, [](float value, bool) {
            return std::isnan(value) ? 0 : std::clamp(value, -largest_half, largest_half);
        });
    }
    return halves_from<std::uint16_t>(image, [&](std::uint16_t value, bool is_alpha) {
        const float fraction = static_cast<float>(value) / 65'535;
        return srgb && !is_alpha ? linear_from_srgb(fraction) : fraction;
    });
}

Result<std::vector<std::byte>> floats_from(const std::vector<std::uint16_t>& halves) {
    return detail::filled_vector<std::byte>(halves.size() * sizeof(float), [&](void* to) -> Result<void> {
        std::ranges::transform(halves, static_cast<float*>(to), formats::float_from_half);
        return {};
    });
}

}  // namespace

Result<Texture> Texture::upload(const Device& device, const Image& image, const UploadOptions& options) {
    if (image.pixels.size() != std::size_t{image.width} * image.height * bytes_per_pixel(image.type)) {
        return failure(ErrorKind::invalid_argument,
                       "upload: the image has {} bytes, which are not {} by {} pixels of {}", image.pixels.size(),
                       image.width, image.height, bytes_per_pixel(image.type));
    }
    const Format narrow = options.srgb ? Format::rgba8_srgb : Format::rgba8;
    Texture texture = LW_TRY(create(device, {.width = image.width,
                                             .height = image.height,
                                             .format = image.type == PixelType::rgba8 ? narrow : Format::rgba16_float,
                                             .levels = options.mipmaps ? all_levels : 1}));
    if (image.type == PixelType::rgba8) {
        LW_TRY(texture.write(device.stream(), image.pixels));
    } else {
        LW_TRY(texture.write(device.stream(), LW_TRY(linear_halves(image, options.srgb))));
    }
    LW_TRY(texture.generate_mipmaps(device.stream()));
    return texture;
}

Result<Image> Texture::read_image() const {
    LW_TRY(device());
    Image image{.width = info().width, .height = info().height * info().layers};
    switch (info().format) {
        case Format::rgba8_srgb:
        case Format::rgba8: image.pixels = LW_TRY(read()); return image;
        case Format::bgra8_srgb:
        case Format::bgra8:
            image.pixels = LW_TRY(read());
            for (std::size_t at = 0; at < image.pixels.size(); at += 4)
                std::swap(image.pixels[at], image.pixels[at + 2]);
            return image;
        case Format::rgba16_float: image.pixels = LW_TRY(floats_from(LW_TRY(read<std::uint16_t>()))); break;
        case Format::rgba32_float: image.pixels = LW_TRY(read()); break;
        default:
            return failure(ErrorKind::invalid_argument, "read_image: an Image cannot hold {}; use Texture::read",
                           facts_of(info().format).name);
    }
    image.type = PixelType::rgba_float;
    return image;
}

}  // namespace lanewise::gfx
