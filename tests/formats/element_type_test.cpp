#include "formats/element_type.hpp"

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

TEST_CASE("quantised blocks decode to the same bits as ggml's") {
    for (const auto& [type, name] : {std::pair(ElementType::q8_0, "q8_0"), std::pair(ElementType::q4_0, "q4_0"),
                                     std::pair(ElementType::q6_k, "q6_K")}) {
        CAPTURE(name);
        const std::string stem = (shared_path("data/llm/quant-blocks") / name).string();
        const std::vector<float> values = decoded(type, read_file(stem + ".blocks"));
        CHECK((characters_of(std::as_bytes(std::span(values))) == read_file(stem + ".f32")));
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
