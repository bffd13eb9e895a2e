// Reads PNG with libpng.

#include "formats/byte_reader.hpp"
#include "formats/image/codec.hpp"
#include "message/message.hpp"

#include <png.h>

#include <array>
#include <csetjmp>
#include <cstdio>

namespace lanewise::formats {
namespace {

class PngReader {
public:
    explicit PngReader(const EncodedImage& file) : rest_(file.bytes) {
        png_ = png_create_read_struct(PNG_LIBPNG_VER_STRING, this, fail, [](png_structp, png_const_charp) {});
        if (png_ != nullptr) info_ = png_create_info_struct(png_);
    }
    PngReader(const PngReader&) = delete;
    PngReader& operator=(const PngReader&) = delete;
    ~PngReader() { png_destroy_read_struct(&png_, &info_, nullptr); }

    /// libpng leaves by longjmp, so nothing below this call may have a destructor.
    bool read(Image& image) {
        if (info_ == nullptr) return false;
        if (setjmp(png_jmpbuf(png_)) != 0) return false;
        read_rows(image);
        return true;
    }

    [[nodiscard]] const char* complaint() const { return complaint_.data(); }
    [[nodiscard]] std::size_t unread() const { return rest_.size(); }

private:
    void read_rows(Image& image) {
        png_set_read_fn(png_, this, supply);
        png_set_user_limits(png_, image.width, image.height);
        // Skips every chunk that the pixels do not need, compressed text and profiles among them.
        png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
        png_read_info(png_, info_);
        png_set_expand(png_);
        png_set_gray_to_rgb(png_);
        png_set_add_alpha(png_, 0xFFFF, PNG_FILLER_AFTER);
        png_set_swap(png_);
        const int passes = png_set_interlace_handling(png_);
        png_read_update_info(png_, info_);
        const std::size_t row_bytes = image.width * bytes_per_pixel(image.type);
        if (png_get_rowbytes(png_, info_) != row_bytes) png_error(png_, "its rows do not match its header");
        for (int pass = 0; pass < passes; ++pass) {
            for (std::size_t row = 0; row < image.height; ++row) {
                png_read_row(png_, reinterpret_cast<png_bytep>(&image.pixels[row * row_bytes]), nullptr);
            }
        }
        png_read_end(png_, nullptr);
    }

    static void supply(png_structp png, png_bytep to, std::size_t size) {
        std::span<const std::byte>& rest = static_cast<PngReader*>(png_get_io_ptr(png))->rest_;
        if (size > rest.size()) png_error(png, "the file ends early");
        std::memcpy(to, rest.data(), size);
        rest = rest.subspan(size);
    }

    static void fail(png_structp png, png_const_charp message) {
        auto& complaint = static_cast<PngReader*>(png_get_error_ptr(png))->complaint_;
        std::snprintf(complaint.data(), complaint.size(), "%s", message);
        png_longjmp(png, 1);
    }

    std::span<const std::byte> rest_;
    std::array<char, 256> complaint_{"libpng did not start"};
    png_structp png_ = nullptr;
    png_infop info_ = nullptr;
};

/// The rest of the signature is left for libpng, which names a file that a text transfer has spoilt.
bool is_png(std::string_view start) { return start.starts_with("\x89PNG"); }

Result<ImageHeader> read_png_header(const EncodedImage& file) {
    if (file.bytes.size() < 26 || file.characters().substr(12, 4) != "IHDR") {
        return failure(ErrorKind::bad_data, "{}: truncated or corrupt PNG: it does not begin with an IHDR chunk",
                       file.name);
    }
    const std::uint32_t width = std::byteswap(load<std::uint32_t>(&file.bytes[16]));
    const std::uint32_t height = std::byteswap(load<std::uint32_t>(&file.bytes[20]));
    const unsigned depth = file.data()[24];
    constexpr std::uint64_t best_deflate_ratio = 1032;
    return ImageHeader{width, height, depth == 16 ? PixelType::rgba16 : PixelType::rgba8,
                       std::uint64_t{width} * height / 8 / best_deflate_ratio * depth};
}

Result<void> read_png_pixels(const EncodedImage& file, Image& image) {
    PngReader reader(file);
    if (reader.read(image)) return {};
    return failure(ErrorKind::bad_data, "{}: truncated or corrupt PNG, near byte {}: {}", file.name,
                   file.bytes.size() - reader.unread(), reader.complaint());
}

}  // namespace

const ImageCodec png_codec{"PNG", is_png, read_png_header, read_png_pixels};

}  // namespace lanewise::formats
