#include "formats/scene/reference_png.hpp"
#include "support/temporary_folder.hpp"

#include <webp/encode.h>
#include <catch2/generators/catch_generators.hpp>

#include <cstdio>
#include <random>

// It needs <cstdio> before it.
#include <jpeglib.h>

namespace lanewise::test {
namespace {

Result<Image> decoded(const std::string& file, const ImageLimits& limits = {}) {
    return load_image(bytes_of(file), "a.img", limits);
}

Image noise_image(std::uint32_t width, std::uint32_t height, PixelType type, bool opaque) {
    std::mt19937 random(width);
    const std::size_t size = bytes_per_pixel(type);
    Image image{width, height, type, std::vector<std::byte>(size * width * height)};
    for (std::size_t i = 0; i < image.pixels.size(); ++i) {
        image.pixels[i] = static_cast<std::byte>(opaque && i % size >= size / 4 * 3 ? 255 : random());
    }
    return image;
}

void check_truncations_refused(const std::string& file, std::size_t spare = 0) {
    for (std::size_t size = 0; size + spare < file.size(); ++size) {
        INFO(size << " of " << file.size() << " bytes");
        REQUIRE(error_of(decoded(file.substr(0, size))).message().starts_with("a.img: "));
    }
}

/// Rewrites bytes of the IHDR chunk, and its checksum.
std::string with_png_header(std::string file, std::size_t at, const std::string& bytes) {
    file.replace(16 + at, bytes.size(), bytes);
    const auto checksum = static_cast<std::uint32_t>(crc32(0, reinterpret_cast<const Bytef*>(&file[12]), 17));
    return file.replace(29, 4, packed(std::byteswap(checksum)));
}

TEST_CASE("a written PNG holds the same pixels, for libpng and for the reference") {
    const auto [width, height] = GENERATE(std::pair(1, 1), std::pair(7, 3), std::pair(300, 310));
    const Image image =
        noise_image(width, height, GENERATE(PixelType::rgba8, PixelType::rgba16), GENERATE(true, false));
    const std::string file = characters_of(must(encode_png(image)));
    CHECK(same_image(ReferencePng(file).image, image));
    CHECK(same_image(must(decoded(file)), image));
}

TEST_CASE("save_png replaces its file only on success") {
    const TemporaryFolder folder;
    const std::filesystem::path path = folder.write("a.png", "old");
    check_refused(save_png({2, 2, PixelType::rgba8, std::vector<std::byte>(15)}, path), {"take 16 bytes"});
    check_refused(save_png({1, 1, PixelType::rgba_float, std::vector<std::byte>(16)}, path), {"floats"});
    check_refused(save_png({}, path), {"0 x 0"});
    CHECK(read_file(path) == "old");
    const Image image = noise_image(5, 5, PixelType::rgba8, false);
    must(save_png(image, path));
    CHECK(same_image(must(load_image(path)), image));
}

TEST_CASE("each kind of corrupt PNG in PngSuite is refused") {
    const std::string good = characters_of(must(encode_png(noise_image(4, 4, PixelType::rgba8, true))));
    check_truncations_refused(good);
    // The signature, the checksums, and all that they cover.
    for (std::size_t at = 0; at < good.size() - 12; ++at) {
        std::string file = good;
        file[at] ^= 0x10;
        INFO("byte " << at);
        CHECK(!decoded(file));
    }
    check_refused(decoded(replaced(good, "\r\n", "\n")), {"corrupt PNG"});
    check_refused(decoded(replaced(good, "\r\n\x1A\n", "\r\r\x1A\r")), {"corrupt PNG"});
    check_refused(decoded(good.substr(0, 33) + good.substr(good.size() - 12)), {"corrupt PNG"});
    for (const char depth : {0, 3, 99}) check_refused(decoded(with_png_header(good, 8, {depth})), {"corrupt PNG"});
    for (const char colours : {1, 9}) check_refused(decoded(with_png_header(good, 9, {colours})), {"corrupt PNG"});
}

/// One colour, in as many channels as `colour` has.
std::string flat_jpeg(const std::vector<JSAMPLE>& colour, J_COLOR_SPACE given, J_COLOR_SPACE stored, bool progressive) {
    jpeg_compress_struct state{};
    jpeg_error_mgr errors{};
    state.err = jpeg_std_error(&errors);
    jpeg_create_compress(&state);
    unsigned char* bytes = nullptr;
    unsigned long size = 0;
    jpeg_mem_dest(&state, &bytes, &size);
    state.image_width = state.image_height = 19;
    state.input_components = static_cast<int>(colour.size());
    state.in_color_space = given;
    jpeg_set_defaults(&state);
    jpeg_set_colorspace(&state, stored);
    jpeg_set_quality(&state, 100, TRUE);
    if (progressive) jpeg_simple_progression(&state);
    jpeg_start_compress(&state, TRUE);
    std::vector<JSAMPLE> row;
    for (int x = 0; x < 19; ++x) row.append_range(colour);
    for (JSAMPROW at = row.data(); state.next_scanline < 19;) jpeg_write_scanlines(&state, &at, 1);
    jpeg_finish_compress(&state);
    jpeg_destroy_compress(&state);
    std::string file(reinterpret_cast<const char*>(bytes), size);
    std::free(bytes);
    return file;
}

Vector4 last_colour(const Image& image) {
    const auto* end = reinterpret_cast<const std::uint8_t*>(image.pixels.data() + image.pixels.size());
    return {end[-4], end[-3], end[-2], end[-1]};
}

TEST_CASE("JPEGs of each colour space decode, baseline and progressive") {
    const bool progressive = GENERATE(false, true);
    const auto colour = [&](const std::vector<JSAMPLE>& given, J_COLOR_SPACE space, J_COLOR_SPACE stored) {
        return last_colour(must(decoded(flat_jpeg(given, space, stored, progressive))));
    };
    CHECK(near(colour({90}, JCS_GRAYSCALE, JCS_GRAYSCALE), Vector4(90, 90, 90, 255), 2));
    CHECK(near(colour({200, 100, 50}, JCS_RGB, JCS_YCbCr), Vector4(200, 100, 50, 255), 2));
    CHECK(near(colour({200, 100, 50}, JCS_RGB, JCS_RGB), Vector4(200, 100, 50, 255), 2));
    CHECK(near(colour({255, 100, 0, 204}, JCS_CMYK, JCS_CMYK), Vector4(204, 80, 0, 255), 2));
    CHECK(near(colour({255, 100, 0, 204}, JCS_CMYK, JCS_YCCK), Vector4(204, 80, 0, 255), 2));

    const std::string file = flat_jpeg({200, 100, 50}, JCS_RGB, JCS_YCbCr, progressive);
    check_truncations_refused(file, 2);
    CHECK(same_image(must(decoded(replaced(file, "\xFF\xDB", "stray\xFF\xDB"))), must(decoded(file))));
}

TEST_CASE("a JPEG of endless scans is refused") {
    std::string file = flat_jpeg({90}, JCS_GRAYSCALE, JCS_GRAYSCALE, true);
    file.resize(file.size() - 2);
    const std::string scan = file.substr(file.rfind("\xFF\xDA"));
    for (int i = 0; i < 200; ++i) file += scan;
    check_refused(decoded(file + "\xFF\xD9"), {"limit is 100 scans"});
}

TEST_CASE("lossless WebP decodes exactly, with its alpha") {
    Image image = noise_image(9, 5, PixelType::rgba8, false);
    // The encoder may drop the colour of a clear pixel.
    for (std::size_t alpha = 3; alpha < image.pixels.size(); alpha += 4) image.pixels[alpha] |= std::byte{1};
    std::uint8_t* bytes = nullptr;
    const std::size_t size =
        WebPEncodeLosslessRGBA(reinterpret_cast<std::uint8_t*>(image.pixels.data()), 9, 5, 36, &bytes);
    const std::string file(reinterpret_cast<const char*>(bytes), size);
    WebPFree(bytes);
    CHECK(same_image(must(decoded(file)), image));
    check_truncations_refused(file, 1);
}

std::string radiance_file(const std::string& resolution, const std::vector<std::uint8_t>& data) {
    return "#?RADIANCE\n# a comment\nFORMAT=32-bit_rle_rgbe\n\n" + resolution + "\n" + packed_list(data);
}

std::vector<float> channel_of(const Image& image, std::size_t channel) {
    std::vector<float> values(image.pixels.size() / 16);
    for (std::size_t i = 0; i < values.size(); ++i) std::memcpy(&values[i], &image.pixels[16 * i + 4 * channel], 4);
    return values;
}

TEST_CASE("Radiance HDR comes out from the top left, in all eight orientations") {
    std::vector<std::uint8_t> flat;
    for (std::uint8_t red = 1; red <= 6; ++red) flat.insert(flat.end(), {red, 0, 0, 136});
    for (const auto& [resolution, reds] : std::vector<std::pair<std::string, std::vector<float>>>{
             {"-Y 2 +X 3", {1, 2, 3, 4, 5, 6}},
             {"-Y 2 -X 3", {3, 2, 1, 6, 5, 4}},
             {"+Y 2 +X 3", {4, 5, 6, 1, 2, 3}},
             {"+Y 2 -X 3", {6, 5, 4, 3, 2, 1}},
             {"+X 3 -Y 2", {1, 3, 5, 2, 4, 6}},
             {"+X 3 +Y 2", {2, 4, 6, 1, 3, 5}},
             {"-X 3 -Y 2", {5, 3, 1, 6, 4, 2}},
             {"-X\t3  +Y 2\r", {6, 4, 2, 5, 3, 1}},
         }) {
        INFO(resolution);
        const Image image = must(decoded(radiance_file(resolution, flat)));
        CHECK((image.width == 3 && image.height == 2));
        CHECK(channel_of(image, 0) == reds);
    }
}

TEST_CASE("Radiance HDR's two kinds of run decode") {
    const std::string planar =
        radiance_file("-Y 1 +X 8", {2, 2, 0, 8, 2, 128, 64, 134, 32, 136, 16, 136, 0, 134, 129, 2, 131, 0});
    const Image image = must(decoded(planar));
    CHECK(channel_of(image, 0) == std::vector<float>{1, 0.5F, 0.25F, 0.25F, 0.25F, 0.25F, 1, 0});
    CHECK(channel_of(image, 1)[0] == 0.125F);
    CHECK(channel_of(image, 3) == std::vector<float>(8, 1));
    check_truncations_refused(planar);

    const std::string repeats = radiance_file("-Y 1 +X 260", {128, 0, 0, 130, 1, 1, 1, 3, 1, 1, 1, 1});
    CHECK(channel_of(must(decoded(repeats)), 0) == std::vector<float>(260, 2));
    check_refused(decoded(replaced(repeats, "260", "259")), {"scanline 1 of 1"});
    check_refused(decoded(radiance_file("-Y 1 +X 8", {2, 2, 0, 8, 137, 0})), {"scanline 1 of 1"});
    check_refused(decoded(radiance_file("-Y 1 +X 2", {1, 1, 1, 2})), {"scanline 1 of 1"});
    check_refused(decoded(radiance_file("-Y 1 +Y 8", {})), {"resolution"});
    check_refused(decoded(replaced(planar, "rgbe", "xyze")), {"xyze"});
}

TEST_CASE("an image of absurd size is refused by its header") {
    const std::string png = one_pixel_png(0);
    const auto png_of = [&](std::uint32_t side) {
        return with_png_header(png, 0, packed(std::byteswap(side), std::byteswap(side)));
    };
    check_refused(decoded(png_of(0)), {"0 x 0"});
    check_refused(decoded(png_of(0xFFFF'FFFF)), {"limit is 32768 a side"});
    check_refused(decoded(png_of(30'000)), {"30000 x 30000", "limit is 1073741824 bytes"});
    check_refused(decoded(png_of(16'000)), {"16000 x 16000", "cannot hold"});
    check_refused(decoded(png, {.max_bytes = 3}), {"limit is 3 bytes"});
    check_refused(decoded(radiance_file("-Y 8000 +X 8000", {})), {"cannot hold"});
    std::string jpeg = flat_jpeg({90}, JCS_GRAYSCALE, JCS_GRAYSCALE, true);
    check_refused(decoded(jpeg.replace(jpeg.find("\xFF\xC2") + 5, 4, "\x3F\x01\x3F\x01")),
                  {"16129 x 16129", "cannot hold"});
}

}  // namespace
}  // namespace lanewise::test
