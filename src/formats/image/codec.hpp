#pragma once
// An image is read in two steps, so that its size is judged before any memory is spent on it.

#include <lanewise/image.hpp>

namespace lanewise::formats {

struct EncodedImage {
    std::span<const std::byte> bytes;
    std::string_view name;  ///< What errors begin with.

    [[nodiscard]] const unsigned char* data() const { return reinterpret_cast<const unsigned char*>(bytes.data()); }
    [[nodiscard]] std::string_view characters() const {
        return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
    }
};

struct ImageHeader {
    std::uint32_t width = 0;
    std::uint32_t height = 0;
    PixelType type = PixelType::rgba8;
    std::uint64_t least_file_bytes = 0;  ///< What so many pixels take at the format's best compression.

    [[nodiscard]] std::uint64_t decoded_bytes() const { return std::uint64_t{width} * height * bytes_per_pixel(type); }
};

struct ImageCodec {
    std::string_view name;
    bool (*recognises)(std::string_view start);
    Result<ImageHeader> (*read_header)(const EncodedImage& file);
    /// `image` has the header's size and type.
    Result<void> (*read_pixels)(const EncodedImage& file, Image& image);
};

extern const ImageCodec jpeg_codec;
extern const ImageCodec png_codec;
extern const ImageCodec radiance_codec;
extern const ImageCodec webp_codec;

/// Null if no codec knows the bytes.
const ImageCodec* find_image_codec(std::string_view start);

/// Refuses an image beyond the limits. An unknown format is `unsupported`.
Result<ImageHeader> inspect_image(const EncodedImage& file, const ImageLimits& limits);
/// `header` is what `inspect_image` gave.
Result<Image> decode_image(const EncodedImage& file, const ImageHeader& header);

}  // namespace lanewise::formats
