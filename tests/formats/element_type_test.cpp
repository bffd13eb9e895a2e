#include "formats/element_type.hpp"

#include "formats/encode.hpp"
#include "formats/file_bytes.hpp"
#include "formats/half_float.hpp"
#include "support/shared_data.hpp"
#include "support/temporary_folder.hpp"

#include <cmath>
#include <vector>

namespace lanewise::formats {
namespace {

using namespace test;

/// Decodes from an odd address.
std::vector<float> decoded(ElementType type, const std::string& blocks) {
    const std::string shifted = ' ' + blocks;
    std::vector<float> values(blocks.size() / layout_of(type).block_bytes * layout_of(type).block_values);
    decode(type, std::as_bytes(std::span(shifted)).subspan(1), values);
    return values;
}

/// The file of the shared material that goes with a type.
std::string sample(ElementType type, std::string_view suffix) {
    std::string name(layout_of(type).name);
    for (char& letter : name) letter = letter == 'K' ? letter : static_cast<char>(std::tolower(letter));
    return read_file(shared_path("data/llm/quant-blocks") / name.append(suffix));
}

std::vector<float> source_values() {
    return decoded(ElementType::f32, read_file(shared_path("data/llm/quant-blocks/source.f32")));
}

std::optional<std::string> encoded(ElementType type, const std::vector<float>& values) {
    std::string blocks(values.size() / layout_of(type).block_values * layout_of(type).block_bytes, 'x');
    return encode(type, values, std::as_writable_bytes(std::span(blocks))) ? std::optional(blocks) : std::nullopt;
}

constexpr std::array written_types{ElementType::f16,  ElementType::q8_0, ElementType::q4_0,
                                   ElementType::q5_0, ElementType::q4_k, ElementType::q6_k};

TEST_CASE("quantised blocks decode to the same bits as ggml's") {
    for (auto index = static_cast<std::size_t>(ElementType::q8_0); index < element_type_count; ++index) {
        const auto type = static_cast<ElementType>(index);
        CAPTURE(layout_of(type).name);
        const std::vector<float> values = decoded(type, sample(type, ".blocks"));
        CHECK((characters_of(std::as_bytes(std::span(values))) == sample(type, ".f32")));
    }
}

TEST_CASE("the types that define their rounding encode to the same bytes as ggml's") {
    for (const ElementType type : {ElementType::q8_0, ElementType::q4_0, ElementType::q5_0}) {
        CAPTURE(layout_of(type).name);
        CHECK((encoded(type, source_values()) == sample(type, ".blocks")));
    }
}

TEST_CASE("the K types encode with no more error than ggml's") {
    const std::vector<float> source = source_values();
    for (const ElementType type : {ElementType::q4_k, ElementType::q6_k}) {
        const auto error_of = [&](const std::string& blocks) {
            const std::vector<float> values = decoded(type, blocks);
            double squares = 0;
            for (std::size_t i = 0; i < source.size(); ++i) squares += std::pow(values[i] - source[i], 2);
            return std::sqrt(squares);
        };
        CAPTURE(layout_of(type).name);
        CHECK(error_of(encoded(type, source).value_or("")) <= error_of(sample(type, ".blocks")));
    }
}

TEST_CASE("constant blocks encode, and values that no block holds are refused") {
    for (const ElementType type : written_types) {
        for (const float value : {0.F, 1e-42F, 1e-20F, 0.25F, -3.F}) {
            CAPTURE(layout_of(type).name, value);
            const std::vector<float> values = decoded(type, encoded(type, std::vector(256, value)).value_or(""));
            REQUIRE(values.size() == 256);
            CHECK(std::abs(values[77] - value) <= 2e-3F * std::abs(value) + 1e-20F);
        }
        for (const float value : {NAN, -INFINITY, 9e8F}) {
            std::vector values(256, 1.F);
            values[200] = value;
            CHECK(!encoded(type, values));
        }
    }
}

TEST_CASE("f32 and bf16 decode") {
    CHECK(decoded(ElementType::f32, packed(1.5F, -3e-40F)) == std::vector{1.5F, -3e-40F});
    CHECK(decoded(ElementType::bf16, packed(std::uint16_t{0x3FC0}, std::uint16_t{0xC2F7})) ==
          std::vector{1.5F, -123.5F});
}

TEST_CASE("every f16 decodes to the value that IEEE 754 gives it") {
    int wrong = 0;
    for (int bits = 0; bits <= 0xFFFF; ++bits) {
        const int exponent = bits >> 10 & 31;
        const int fraction = bits & 1023;
        const double size = exponent == 0    ? std::ldexp(fraction, -24)
                            : exponent == 31 ? INFINITY
                                             : std::ldexp(1024 + fraction, exponent - 25);
        const float value = decoded(ElementType::f16, packed(static_cast<std::uint16_t>(bits)))[0];
        const bool right = exponent == 31 && fraction != 0 ? std::isnan(value) : std::abs(value) == size;
        if (!right || std::signbit(value) != (bits >= 0x8000)) ++wrong;
    }
    CHECK(wrong == 0);
}

TEST_CASE("floats round to the nearest f16, and ties to the even one") {
    int wrong = 0;
    for (std::uint16_t below = 0; below < 0x7BFF; ++below) {
        const std::uint16_t above = below + 1;
        const float tie = (float_from_half(below) + float_from_half(above)) / 2;
        if (half_from_float(-float_from_half(below)) != (below | 0x8000)) ++wrong;
        if (half_from_float(std::nextafter(tie, 0.F)) != below) ++wrong;
        if (half_from_float(std::nextafter(tie, 1e9F)) != above) ++wrong;
        if (half_from_float(tie) != (below % 2 == 0 ? below : above)) ++wrong;
    }
    CHECK(wrong == 0);
}

}  // namespace
}  // namespace lanewise::formats
