// Reads Radiance HDR: lines of text, then pixels of three mantissas and a shared exponent.

#include "formats/image/codec.hpp"
#include "formats/json_text.hpp"
#include "message/message.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstring>
#include <optional>

namespace lanewise::formats {
namespace {

using Rgbe = std::array<std::uint8_t, 4>;

/// One half of a resolution line such as "-Y 512 +X 1024", in which +Y is up.
struct RadianceAxis {
    bool vertical = false;
    bool reversed = false;  ///< Against our order, which is from the top left.
    std::uint32_t length = 0;
};

struct RadianceLayout {
    RadianceAxis across_scanlines;
    RadianceAxis along_scanline;
    std::string_view data;

    [[nodiscard]] std::uint32_t width() const {
        return (along_scanline.vertical ? across_scanlines : along_scanline).length;
    }
    [[nodiscard]] std::uint32_t height() const {
        return (along_scanline.vertical ? along_scanline : across_scanlines).length;
    }
};

void skip_blanks(std::string_view& line) { line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size())); }

std::optional<std::string_view> take_header_line(std::string_view& rest) {
    const std::size_t end = rest.find('\n');
    if (end == rest.npos) return std::nullopt;
    const std::string_view line = rest.substr(0, end);
    rest.remove_prefix(end + 1);
    return line.substr(0, line.find_last_not_of(" \t\r") + 1);
}

std::optional<RadianceAxis> take_axis(std::string_view& line) {
    skip_blanks(line);
    if (line.size() < 2 || (line[0] != '+' && line[0] != '-') || (line[1] != 'X' && line[1] != 'Y')) return {};
    RadianceAxis axis{.vertical = line[1] == 'Y', .reversed = (line[1] == 'Y') == (line[0] == '+')};
    line.remove_prefix(2);
    skip_blanks(line);
    const auto [end, error] = std::from_chars(line.data(), line.data() + line.size(), axis.length);
    if (error != std::errc{}) return {};
    line.remove_prefix(end - line.data());
    return axis;
}

Result<RadianceLayout> read_radiance_layout(const EncodedImage& file) {
    std::string_view rest = file.characters();
    std::optional<std::string_view> line;
    while ((line = take_header_line(rest)) && !line->empty()) {
        if (line->starts_with("FORMAT=") && !line->ends_with("32-bit_rle_rgbe")) {
            return failure(ErrorKind::unsupported, "{}: has {}; only 32-bit_rle_rgbe is read", file.name,
                           printable(*line));
        }
    }
    if (line) line = take_header_line(rest);
    if (!line) return failure(ErrorKind::bad_data, "{}: truncated Radiance HDR: it ends in its header", file.name);
    std::string_view words = *line;
    const auto across = take_axis(words);
    const auto along = take_axis(words);
    if (!across || !along || across->vertical == along->vertical || !words.empty()) {
        return failure(ErrorKind::bad_data, R"({}: its resolution is "{}", but should be such as "-Y 512 +X 1024")",
                       file.name, printable(*line));
    }
    return RadianceLayout{*across, *along, rest};
}

/// Each of the four bytes of a pixel has its own runs: a count above 128 repeats a byte, and any other copies bytes.
bool take_planar_runs(std::string_view& rest, std::span<Rgbe> scanline) {
    for (std::size_t plane = 0; plane < 4; ++plane) {
        for (std::size_t at = 0; at < scanline.size();) {
            if (rest.empty()) return false;
            const std::size_t code = static_cast<std::uint8_t>(rest[0]);
            const bool repeats = code > 128;
            const std::size_t count = repeats ? code - 128 : code;
            const std::size_t stored = repeats ? 1 : count;
            if (count == 0 || count > scanline.size() - at || stored >= rest.size()) return false;
            for (std::size_t i = 0; i < count; ++i) scanline[at++][plane] = rest[repeats ? 1 : 1 + i];
            rest.remove_prefix(1 + stored);
        }
    }
    return true;
}

/// Whole pixels, among which (1, 1, 1, n) repeats the last one. Several such in a row are the digits of one count.
bool take_flat_pixels(std::string_view& rest, std::span<Rgbe> scanline) {
    unsigned shift = 0;
    for (std::size_t at = 0; at < scanline.size();) {
        if (rest.size() < 4) return false;
        Rgbe pixel;
        std::memcpy(pixel.data(), rest.data(), 4);
        rest.remove_prefix(4);
        if (pixel[0] != 1 || pixel[1] != 1 || pixel[2] != 1) {
            scanline[at++] = pixel;
            shift = 0;
            continue;
        }
        if (at == 0 || shift > 24) return false;
        const std::size_t count = std::size_t{pixel[3]} << shift;
        if (count > scanline.size() - at) return false;
        std::ranges::fill(scanline.subspan(at, count), Rgbe(scanline[at - 1]));
        at += count;
        shift += 8;
    }
    return true;
}

bool take_scanline(std::string_view& rest, std::span<Rgbe> scanline) {
    const auto byte = [&](std::size_t at) -> std::size_t { return static_cast<std::uint8_t>(rest[at]); };
    const bool planar = scanline.size() >= 8 && scanline.size() < 0x8000 && rest.size() >= 4 && byte(0) == 2 &&
                        byte(1) == 2 && byte(2) < 0x80;
    if (!planar) return take_flat_pixels(rest, scanline);
    if ((byte(2) << 8 | byte(3)) != scanline.size()) return false;
    rest.remove_prefix(4);
    return take_planar_runs(rest, scanline);
}

bool is_radiance(std::string_view start) { return start.starts_with("#?RADIANCE") || start.starts_with("#?RGBE"); }

Result<ImageHeader> read_radiance_header(const EncodedImage& file) {
    const RadianceLayout layout = LW_TRY(read_radiance_layout(file));
    // Planar runs spend at least 8 bytes on 127 pixels.
    return ImageHeader{layout.width(), layout.height(), PixelType::rgba_float,
                       std::uint64_t{layout.width()} * layout.height() / 16};
}

Result<void> read_radiance_pixels(const EncodedImage& file, Image& image) {
    auto [across, along, rest] = LW_TRY(read_radiance_layout(file));
    const auto offset = [&](const RadianceAxis& axis, std::size_t step) {
        return (axis.reversed ? axis.length - 1 - step : step) * (axis.vertical ? image.width : 1);
    };
    std::array<float, 256> scales{};
    for (int exponent = 1; exponent < 256; ++exponent) scales[exponent] = std::ldexp(1.F, exponent - 128 - 8);

    std::vector<Rgbe> scanline(along.length);
    for (std::size_t line = 0; line < across.length; ++line) {
        if (!take_scanline(rest, scanline)) {
            return failure(ErrorKind::bad_data,
                           "{}: truncated or corrupt Radiance HDR, in scanline {} of {}, at byte {}", file.name,
                           line + 1, across.length, file.bytes.size() - rest.size());
        }
        const std::size_t start = offset(across, line);
        for (std::size_t step = 0; step < along.length; ++step) {
            const auto [red, green, blue, exponent] = scanline[step];
            const float scale = scales[exponent];
            const std::array<float, 4> pixel{red * scale, green * scale, blue * scale, 1};
            std::memcpy(&image.pixels[(start + offset(along, step)) * sizeof pixel], pixel.data(), sizeof pixel);
        }
    }
    return {};
}

}  // namespace

const ImageCodec radiance_codec{"Radiance HDR", is_radiance, read_radiance_header, read_radiance_pixels};

}  // namespace lanewise::formats
