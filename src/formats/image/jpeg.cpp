// Reads JPEG with libjpeg-turbo.

#include "formats/image/codec.hpp"
#include "message/message.hpp"

#include <array>
#include <csetjmp>
#include <cstdio>

// It needs <cstdio> before it, and <jerror.h> after it.
#include <jpeglib.h>

#include <jerror.h>

namespace lanewise::formats {
namespace {

/// Each scan of a progressive image visits all of it, however few bytes the scan has. Encoders write about ten.
constexpr int max_jpeg_scans = 100;

class JpegReader {
public:
    explicit JpegReader(const EncodedImage& file) : file_(file) {
        state_.err = jpeg_std_error(&errors_);
        state_.client_data = this;
        errors_.error_exit = fail;
        errors_.emit_message = judge_warning;
        progress_.progress_monitor = count_scans;
    }
    JpegReader(const JpegReader&) = delete;
    JpegReader& operator=(const JpegReader&) = delete;
    ~JpegReader() { jpeg_destroy_decompress(&state_); }

    /// With no image, reads the header alone.
    Result<void> read(Image* image) {
        if (attempt(image)) return {};
        return failure(ErrorKind::bad_data, "{}: truncated, corrupt or unusual JPEG: {}", file_.name,
                       complaint_.data());
    }

    [[nodiscard]] const jpeg_decompress_struct& state() const { return state_; }

private:
    /// libjpeg leaves by longjmp, so nothing below this call may have a destructor.
    bool attempt(Image* image) {
        if (setjmp(escape_) != 0) return false;
        jpeg_create_decompress(&state_);
        state_.progress = &progress_;
        jpeg_mem_src(&state_, file_.data(), file_.bytes.size());
        jpeg_read_header(&state_, TRUE);
        if (image != nullptr) read_rows(*image);
        return true;
    }

    void read_rows(Image& image) {
        const bool inks = state_.jpeg_color_space == JCS_CMYK || state_.jpeg_color_space == JCS_YCCK;
        state_.out_color_space = inks ? JCS_CMYK : JCS_EXT_RGBA;
        jpeg_start_decompress(&state_);
        while (state_.output_scanline < image.height) {
            auto* row =
                reinterpret_cast<JSAMPROW>(&image.pixels[std::size_t{state_.output_scanline} * image.width * 4]);
            jpeg_read_scanlines(&state_, &row, 1);
            if (inks) convert_inks(row, image.width);
        }
    }

    void convert_inks(JSAMPROW row, std::size_t width) const {
        // Adobe's programs store 255 for no ink, and others 0.
        const unsigned flip = state_.saw_Adobe_marker ? 0 : 255;
        for (JSAMPLE* pixel = row; pixel != row + width * 4; pixel += 4) {
            for (int ink = 0; ink < 3; ++ink) pixel[ink] = ((pixel[ink] ^ flip) * (pixel[3] ^ flip) + 127) / 255;
            pixel[3] = 255;
        }
    }

    static void fail(j_common_ptr state) {
        auto& reader = *static_cast<JpegReader*>(state->client_data);
        state->err->format_message(state, reader.complaint_.data());
        std::longjmp(reader.escape_, 1);
    }

    /// libjpeg only warns as it makes up missing pixels. Its other warnings, as of stray bytes, do no harm.
    static void judge_warning(j_common_ptr state, int level) {
        const int code = state->err->msg_code;
        if (level < 0 && (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE ||
                          code == JWRN_MUST_RESYNC)) {
            fail(state);
        }
    }

    static void count_scans(j_common_ptr state) {
        auto& reader = *static_cast<JpegReader*>(state->client_data);
        if (reader.state_.input_scan_number <= max_jpeg_scans) return;
        std::snprintf(reader.complaint_.data(), reader.complaint_.size(), "the limit is %d scans", max_jpeg_scans);
        std::longjmp(reader.escape_, 1);
    }

    EncodedImage file_;
    jpeg_decompress_struct state_{};
    jpeg_error_mgr errors_{};
    jpeg_progress_mgr progress_{};
    std::jmp_buf escape_{};
    std::array<char, JMSG_LENGTH_MAX> complaint_{};
};

bool is_jpeg(std::string_view start) { return start.starts_with("\xFF\xD8\xFF"); }

Result<ImageHeader> read_jpeg_header(const EncodedImage& file) {
    JpegReader reader(file);
    LW_TRY(reader.read(nullptr));
    const std::uint32_t width = reader.state().image_width;
    const std::uint32_t height = reader.state().image_height;
    // Huffman coding spends at least a bit on each block of 64 pixels.
    return ImageHeader{width, height, PixelType::rgba8, std::uint64_t{width} * height / 64 / 8};
}

Result<void> read_jpeg_pixels(const EncodedImage& file, Image& image) { return JpegReader(file).read(&image); }

}  // namespace

const ImageCodec jpeg_codec{"JPEG", is_jpeg, read_jpeg_header, read_jpeg_pixels};

}  // namespace lanewise::formats
