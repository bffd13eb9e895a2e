// Writes PNG. libpng deflates on one thread; here bands of rows are deflated side by side and joined into one stream.

#include <lanewise/image.hpp>

#include "formats/atomic_file.hpp"
#include "formats/out_of_memory.hpp"
#include "formats/parallel.hpp"
#include "message/message.hpp"

#include <zlib.h>

#include <algorithm>
#include <cstdlib>
#include <string>

namespace lanewise::formats {
namespace {

constexpr std::size_t png_band_bytes = 256 << 10;
constexpr std::uint32_t max_png_side = 1 << 24;

struct PngBand {
    std::string chunk;
    uLong adler = 0;  ///< Of the filtered rows.
    std::size_t filtered_bytes = 0;
};

std::string big_endian(std::uint32_t value) {
    return {static_cast<char>(value >> 24), static_cast<char>(value >> 16), static_cast<char>(value >> 8),
            static_cast<char>(value)};
}

std::string png_chunk(std::string_view type, std::string_view data) {
    std::string chunk = big_endian(data.size()).append(type).append(data);
    chunk += big_endian(crc32_z(0, reinterpret_cast<const Bytef*>(&chunk[4]), chunk.size() - 4));
    return chunk;
}

bool is_opaque(const Image& image) {
    const std::size_t size = bytes_per_pixel(image.type);
    std::byte alpha{0xFF};
    for (std::size_t end = size; end <= image.pixels.size(); end += size) {
        alpha &= image.pixels[end - 1] & image.pixels[end - size / 4];
    }
    return alpha == std::byte{0xFF};
}

/// Drops any alpha, and puts the high byte of a 16-bit sample first.
void store_row(const Image& image, std::size_t row, std::size_t stored_size, std::uint8_t* to) {
    const std::size_t size = bytes_per_pixel(image.type);
    const std::size_t swap = image.type == PixelType::rgba16 ? 1 : 0;
    const auto* from = reinterpret_cast<const std::uint8_t*>(&image.pixels[row * image.width * size]);
    for (const std::uint8_t* end = from + image.width * size; from != end; from += size) {
        for (std::size_t i = 0; i < stored_size; ++i) *to++ = from[i ^ swap];
    }
}

std::uint8_t paeth_prediction(std::int16_t left, std::int16_t above, std::int16_t corner) {
    const auto distance = [](int difference) { return static_cast<std::int16_t>(std::abs(difference)); };
    const std::int16_t from_left = distance(above - corner);
    const std::int16_t from_above = distance(left - corner);
    const std::int16_t from_corner = distance(left + above - 2 * corner);
    const std::int16_t other = from_above <= from_corner ? above : corner;
    return from_left <= std::min(from_above, from_corner) ? left : other;
}

std::vector<std::uint8_t> filter_rows(const Image& image, std::size_t first, std::size_t end, std::size_t stored_size) {
    constexpr std::uint8_t paeth_filter = 4;
    const std::size_t row_bytes = image.width * stored_size;
    // Each begins with a pixel of zeros, which is what the filter takes to lie left of the image.
    std::vector<std::uint8_t> previous(stored_size + row_bytes);
    std::vector<std::uint8_t> current(stored_size + row_bytes);
    if (first > 0) store_row(image, first - 1, stored_size, &previous[stored_size]);
    std::vector<std::uint8_t> filtered((end - first) * (1 + row_bytes));
    for (std::size_t row = first; row < end; ++row) {
        store_row(image, row, stored_size, &current[stored_size]);
        std::uint8_t* to = &filtered[(row - first) * (1 + row_bytes)];
        *to++ = paeth_filter;
        const std::uint8_t* left = current.data();
        const std::uint8_t* corner = previous.data();
        for (std::size_t i = 0; i < row_bytes; ++i) {
            to[i] = left[i + stored_size] - paeth_prediction(left[i], corner[i + stored_size], corner[i]);
        }
        previous.swap(current);
    }
    return filtered;
}

/// All but the last band end on a whole byte and leave the stream open, so that the next can follow.
Result<PngBand> deflate_band(std::vector<std::uint8_t> filtered, bool last) {
    constexpr std::size_t flush_bytes = 64;
    constexpr int no_wrapper = -15;
    std::string deflated(filtered.size() + filtered.size() / 8 + flush_bytes, '\0');
    z_stream stream{};
    if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, no_wrapper, 8, Z_RLE) != Z_OK) {
        return failure(ErrorKind::out_of_memory, "encode_png: zlib did not start");
    }
    stream.next_in = filtered.data();
    stream.avail_in = filtered.size();
    stream.next_out = reinterpret_cast<Bytef*>(deflated.data());
    stream.avail_out = deflated.size();
    const int status = deflate(&stream, last ? Z_FINISH : Z_SYNC_FLUSH);
    const bool whole = status == (last ? Z_STREAM_END : Z_OK) && stream.avail_out > 0;
    deflated.resize(stream.total_out);
    deflateEnd(&stream);
    if (!whole) return failure(ErrorKind::io, "encode_png: zlib stopped with status {}", status);
    return PngBand{png_chunk("IDAT", deflated), adler32_z(1, filtered.data(), filtered.size()), filtered.size()};
}

Result<std::vector<std::byte>> assemble_png(const Image& image) {
    const bool opaque = is_opaque(image);
    const std::size_t sample_bytes = bytes_per_pixel(image.type) / 4;
    const std::size_t stored_size = sample_bytes * (opaque ? 3 : 4);
    const std::size_t band_rows = std::max<std::size_t>(1, png_band_bytes / (image.width * stored_size));
    std::vector<PngBand> bands((image.height + band_rows - 1) / band_rows);
    LW_TRY(run_in_parallel(bands.size(), "encode_png", [&](std::size_t band) -> Result<void> {
        const std::size_t end = std::min<std::size_t>((band + 1) * band_rows, image.height);
        bands[band] = LW_TRY(deflate_band(filter_rows(image, band * band_rows, end, stored_size), end == image.height));
        return {};
    }));

    std::vector<std::byte> file;
    const auto append = [&](std::string_view part) { file.append_range(std::as_bytes(std::span(part))); };
    const char colour_type = opaque ? 2 : 6;
    append("\x89PNG\r\n\x1A\n");
    append(png_chunk("IHDR", big_endian(image.width) + big_endian(image.height) +
                                 std::string{static_cast<char>(8 * sample_bytes), colour_type, 0, 0, 0}));
    append(png_chunk("IDAT", "\x78\x01"));  // zlib's header
    uLong adler = 1;
    for (const PngBand& band : bands) {
        append(band.chunk);
        adler = adler32_combine(adler, band.adler, static_cast<z_off_t>(band.filtered_bytes));
    }
    append(png_chunk("IDAT", big_endian(adler)));
    append(png_chunk("IEND", ""));
    return file;
}

}  // namespace
}  // namespace lanewise::formats

namespace lanewise {

Result<std::vector<std::byte>> encode_png(const Image& image) {
    if (image.type == PixelType::rgba_float) {
        return failure(ErrorKind::invalid_argument, "encode_png: PNG holds no floats; convert them to 8 or 16 bits");
    }
    if (std::min(image.width, image.height) == 0 || std::max(image.width, image.height) > formats::max_png_side) {
        return failure(ErrorKind::invalid_argument, "encode_png: the image is {} x {}; a side must be from 1 to {}",
                       image.width, image.height, formats::max_png_side);
    }
    const std::size_t needed = bytes_per_pixel(image.type) * image.width * image.height;
    if (image.pixels.size() != needed) {
        return failure(ErrorKind::invalid_argument, "encode_png: {} x {} pixels take {} bytes, but there are {}",
                       image.width, image.height, needed, image.pixels.size());
    }
    return formats::catch_out_of_memory("encode_png", [&] { return formats::assemble_png(image); });
}

Result<void> save_png(const Image& image, const std::filesystem::path& path) {
    const std::vector<std::byte> bytes = LW_TRY(encode_png(image));
    return formats::write_atomically(path, {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

}  // namespace lanewise
