#pragma once
// Reads PNG, JPEG, WebP and Radiance HDR, and writes PNG. Link lanewise::scene; no device is needed.

#include <lanewise/result.hpp>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string_view>
#include <vector>

namespace lanewise {

/// Red, green, blue and an alpha that is not premultiplied, in the host's byte order.
enum class PixelType : std::uint8_t {
    rgba8,
    rgba16,      ///< From PNGs of 16 bits.
    rgba_float,  ///< From Radiance HDR: linear, in 32 bits.
};

[[nodiscard]] constexpr std::size_t bytes_per_pixel(PixelType type) {
    return type == PixelType::rgba8 ? 4 : type == PixelType::rgba16 ? 8 : 16;
}

/// The values are the file's own: as glTF asks, no gamma, colour profile or EXIF orientation is applied.
struct Image {
    std::uint32_t width = 0;
    std::uint32_t height = 0;
    PixelType type = PixelType::rgba8;
    std::vector<std::byte> pixels;  ///< Rows from the top, with no padding.

    [[nodiscard]] bool empty() const { return pixels.empty(); }
};

/// Checked against the file's header, before anything is decoded.
struct ImageLimits {
    std::uint32_t max_side = 32'768;
    std::uint64_t max_bytes = std::uint64_t{1} << 30;  ///< Decoded.
};

/// The bytes decide the format, whatever the suffix.
Result<Image> load_image(const std::filesystem::path& path, const ImageLimits& limits = {});
/// Errors begin with `name`.
Result<Image> load_image(std::span<const std::byte> bytes, std::string_view name, const ImageLimits& limits = {});

/// For `rgba8` and `rgba16`. An opaque image is stored without alpha.
Result<std::vector<std::byte>> encode_png(const Image& image);
/// `path` holds either what it held before or the whole image.
Result<void> save_png(const Image& image, const std::filesystem::path& path);

}  // namespace lanewise
