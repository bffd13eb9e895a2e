#include "formats/image/codec.hpp"

#include "formats/mapped_file.hpp"
#include "formats/out_of_memory.hpp"
#include "formats/scene/large_vector.hpp"
#include "message/message.hpp"

namespace lanewise::formats {

const ImageCodec* find_image_codec(std::string_view start) {
    for (const ImageCodec* codec : {&png_codec, &jpeg_codec, &webp_codec, &radiance_codec}) {
        if (codec->recognises(start)) return codec;
    }
    return nullptr;
}

Result<ImageHeader> inspect_image(const EncodedImage& file, const ImageLimits& limits) {
    if (file.bytes.empty()) return failure(ErrorKind::bad_data, "{}: the image is empty", file.name);
    const ImageCodec* codec = find_image_codec(file.characters());
    if (codec == nullptr) {
        return failure(ErrorKind::unsupported, "{}: {}not a PNG, JPEG, WebP or Radiance HDR image", file.name,
                       file.characters().starts_with("\xABKTX") ? "is a KTX texture, " : "is ");
    }
    const ImageHeader header = LW_TRY(codec->read_header(file));
    const auto refuse = [&](std::string_view why) {
        return failure(ErrorKind::bad_data, "{}: the {} image declares {} x {} pixels{}", file.name, codec->name,
                       header.width, header.height, why);
    };
    if (header.width == 0 || header.height == 0) return refuse("");
    if (header.width > limits.max_side || header.height > limits.max_side) {
        return refuse(text("; the limit is {} a side", limits.max_side));
    }
    if (std::uint64_t{header.width} * header.height > limits.max_bytes / bytes_per_pixel(header.type)) {
        return refuse(text(" of {} bytes; the limit is {} bytes", bytes_per_pixel(header.type), limits.max_bytes));
    }
    // A smaller image is left to its decoder, which says more of what is wrong.
    constexpr std::uint64_t cheap_bytes = 64 << 20;
    if (header.decoded_bytes() > cheap_bytes && file.bytes.size() < header.least_file_bytes) {
        return refuse(text(", which its {} bytes cannot hold: it is truncated or corrupt", file.bytes.size()));
    }
    return header;
}

Result<Image> decode_image(const EncodedImage& file, const ImageHeader& header) {
    Image image{header.width, header.height, header.type, large_vector<std::byte>(header.decoded_bytes())};
    LW_TRY(find_image_codec(file.characters())->read_pixels(file, image));
    return image;
}

}  // namespace lanewise::formats

namespace lanewise {

Result<Image> load_image(std::span<const std::byte> bytes, std::string_view name, const ImageLimits& limits) {
    const formats::EncodedImage file{bytes, name};
    const formats::ImageHeader header = LW_TRY(formats::inspect_image(file, limits));
    return formats::catch_out_of_memory(name, [&] { return formats::decode_image(file, header); });
}

Result<Image> load_image(const std::filesystem::path& path, const ImageLimits& limits) {
    const formats::MappedFile file = LW_TRY(formats::MappedFile::open(path));
    return load_image(file.bytes(), file.name(), limits);
}

}  // namespace lanewise
