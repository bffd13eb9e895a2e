// Reads WebP, lossy and lossless, with libwebp.

#include "formats/image/codec.hpp"
#include "message/message.hpp"

#include <webp/decode.h>

namespace lanewise::formats {
namespace {

bool is_webp(std::string_view start) {
    return start.size() >= 12 && start.starts_with("RIFF") && start.substr(8, 4) == "WEBP";
}

Result<ImageHeader> read_webp_header(const EncodedImage& file) {
    WebPBitstreamFeatures features;
    if (WebPGetFeatures(file.data(), file.bytes.size(), &features) != VP8_STATUS_OK) {
        return failure(ErrorKind::bad_data, "{}: truncated or corrupt WebP: its header does not decode", file.name);
    }
    if (features.has_animation != 0) {
        return failure(ErrorKind::unsupported, "{}: is an animated WebP; save one frame of it", file.name);
    }
    return ImageHeader{static_cast<std::uint32_t>(features.width), static_cast<std::uint32_t>(features.height)};
}

Result<void> read_webp_pixels(const EncodedImage& file, Image& image) {
    if (WebPDecodeRGBAInto(file.data(), file.bytes.size(), reinterpret_cast<std::uint8_t*>(image.pixels.data()),
                           image.pixels.size(), static_cast<int>(image.width * 4)) == nullptr) {
        return failure(ErrorKind::bad_data, "{}: truncated or corrupt WebP: its pixels do not decode", file.name);
    }
    return {};
}

}  // namespace

const ImageCodec webp_codec{"WebP", is_webp, read_webp_header, read_webp_pixels};

}  // namespace lanewise::formats
