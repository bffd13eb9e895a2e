#pragma once
// The layouts of ggml's quantised blocks. A block is one or eight runs of 32 values.
//
// Each type gives a run's unsigned `codes`, and the `line` that turns a code into a value for each half of a run.

#include "formats/byte_reader.hpp"
#include "formats/element_type.hpp"
#include "formats/half_float.hpp"

#include <array>
#include <bit>
#include <cstdint>

namespace lanewise::formats::blocks {

inline constexpr std::uint32_t run_values = 32;
inline constexpr std::uint32_t each_byte = 0x0101'0101;

/// A byte a value.
using Codes = std::array<std::uint32_t, run_values / 4>;

/// value = scale · level + offset, where a type's `level` maps a code to a small integer.
struct Line {
    float scale;
    float offset = -0.F;  ///< Unlike 0, this keeps the sign of a zero.
};

inline std::uint32_t byte_at(const std::byte* at) { return std::to_integer<std::uint32_t>(*at); }
inline float half_at(const std::byte* at) { return float_from_half(load<std::uint16_t>(at)); }

/// `bits` bits, from `shift` up, of each of 32 bytes.
inline Codes field(const std::byte* bytes, std::uint32_t shift, std::uint32_t bits) {
    auto codes = load<Codes>(bytes);
    for (std::uint32_t& word : codes) word = word >> shift & each_byte * ((1U << bits) - 1);
    return codes;
}

/// The low nibbles of 16 bytes, and then their high ones.
inline Codes nibbles(const std::byte* bytes) {
    Codes codes;
    for (std::size_t word = 0; word < 8; ++word) {
        codes[word] = load<std::uint32_t>(bytes + word % 4 * 4) >> word / 4 * 4 & each_byte * 15;
    }
    return codes;
}

/// The 32 bits of a word.
inline Codes bits(const std::byte* bytes) {
    Codes codes;
    for (std::size_t word = 0; word < 8; ++word) {
        codes[word] = (load<std::uint32_t>(bytes) >> 4 * word & 15) * 0x0020'4081U & each_byte;
    }
    return codes;
}

inline Codes joined(Codes low, const Codes& high, std::uint32_t low_bits) {
    for (std::size_t word = 0; word < low.size(); ++word) low[word] |= high[word] << low_bits;
    return low;
}

template <int Zero>
struct CountsFrom {
    static int level(std::uint32_t code) { return static_cast<int>(code) - Zero; }
};

/// Scale, 32 signed bytes.
struct Q8_0 {
    static constexpr ElementLayout layout{"Q8_0", 32, 34};
    static int level(std::uint32_t code) { return static_cast<int>(code ^ 128) - 128; }
    static Codes codes(const std::byte* block, std::size_t) { return load<Codes>(block + 2); }
    static Line line(const std::byte* block, std::size_t) { return {half_at(block)}; }
};

/// Scale, nibbles.
struct Q4_0 : CountsFrom<8> {
    static constexpr ElementLayout layout{"Q4_0", 32, 18};
    static Codes codes(const std::byte* block, std::size_t) { return nibbles(block + 2); }
    static Line line(const std::byte* block, std::size_t) { return {half_at(block)}; }
};

/// Scale, offset, nibbles.
struct Q4_1 : CountsFrom<0> {
    static constexpr ElementLayout layout{"Q4_1", 32, 20};
    static Codes codes(const std::byte* block, std::size_t) { return nibbles(block + 4); }
    static Line line(const std::byte* block, std::size_t) { return {half_at(block), half_at(block + 2)}; }
};

/// Scale, fifth bits, nibbles.
struct Q5_0 : CountsFrom<16> {
    static constexpr ElementLayout layout{"Q5_0", 32, 22};
    static Codes codes(const std::byte* block, std::size_t) { return joined(nibbles(block + 6), bits(block + 2), 4); }
    static Line line(const std::byte* block, std::size_t) { return {half_at(block)}; }
};

/// Scale, offset, fifth bits, nibbles.
struct Q5_1 : CountsFrom<0> {
    static constexpr ElementLayout layout{"Q5_1", 32, 24};
    static Codes codes(const std::byte* block, std::size_t) { return joined(nibbles(block + 8), bits(block + 4), 4); }
    static Line line(const std::byte* block, std::size_t) { return {half_at(block), half_at(block + 2)}; }
};

/// A byte for each half run with a factor for either scale, 64 bytes of bit pairs, the scale, the offsets' scale.
struct Q2_K : CountsFrom<0> {
    static constexpr ElementLayout layout{"Q2_K", 256, 84};
    static Codes codes(const std::byte* block, std::size_t run) {
        return field(block + 16 + run / 4 * 32, run % 4 * 2, 2);
    }
    static Line line(const std::byte* block, std::size_t half) {
        const std::uint32_t factors = byte_at(block + half);
        return {half_at(block + 80) * static_cast<float>(factors & 15),
                -(half_at(block + 82) * static_cast<float>(factors >> 4))};
    }
};

/// 32 bytes of third bits, 64 of bit pairs, a 6-bit factor for each half run, the scale.
struct Q3_K : CountsFrom<4> {
    static constexpr ElementLayout layout{"Q3_K", 256, 110};
    static Codes codes(const std::byte* block, std::size_t run) {
        return joined(field(block + 32 + run / 4 * 32, run % 4 * 2, 2), field(block, run, 1), 2);
    }
    static int factor(const std::byte* block, std::size_t half) {
        const std::uint32_t low = byte_at(block + 96 + half % 8) >> half / 8 * 4 & 15;
        const std::uint32_t high = byte_at(block + 104 + half % 4) >> half / 4 * 2 & 3;
        return static_cast<int>(high << 4 | low) - 32;
    }
    static Line line(const std::byte* block, std::size_t half) {
        return {half_at(block + 108) * static_cast<float>(factor(block, half))};
    }
};

/// The scale, the offsets' scale, a 6-bit factor for either for each run, 128 bytes of nibbles.
struct Q4_K : CountsFrom<0> {
    static constexpr ElementLayout layout{"Q4_K", 256, 144};
    static Codes codes(const std::byte* block, std::size_t run) {
        return field(block + 16 + run / 2 * 32, run % 2 * 4, 4);
    }
    /// Of the scale (`which` 0) or of the offsets' scale (1).
    static std::uint32_t factor(const std::byte* block, std::size_t run, std::size_t which) {
        const std::uint32_t shared = byte_at(block + 4 + which * 4 + run % 4);
        return run < 4 ? shared & 63 : shared >> 6 << 4 | (byte_at(block + 8 + run) >> which * 4 & 15);
    }
    static Line line(const std::byte* block, std::size_t half) {
        return {half_at(block) * static_cast<float>(factor(block, half / 2, 0)),
                -(half_at(block + 2) * static_cast<float>(factor(block, half / 2, 1)))};
    }
};

/// As Q4_K, with 32 bytes of fifth bits before the nibbles.
struct Q5_K : CountsFrom<0> {
    static constexpr ElementLayout layout{"Q5_K", 256, 176};
    static Codes codes(const std::byte* block, std::size_t run) {
        return joined(Q4_K::codes(block + 32, run), field(block + 16, run, 1), 4);
    }
    static Line line(const std::byte* block, std::size_t half) { return Q4_K::line(block, half); }
};

/// 128 bytes of nibbles, 64 of upper bit pairs, a signed factor for each half run, the scale.
struct Q6_K : CountsFrom<32> {
    static constexpr ElementLayout layout{"Q6_K", 256, 210};
    static Codes codes(const std::byte* block, std::size_t run) {
        return joined(field(block + run / 4 * 64 + run % 2 * 32, run % 4 / 2 * 4, 4),
                      field(block + 128 + run / 4 * 32, run % 4 * 2, 2), 4);
    }
    static Line line(const std::byte* block, std::size_t half) {
        return {half_at(block + 208) * static_cast<float>(load<std::int8_t>(block + 192 + half))};
    }
};

using Levels = std::array<std::int8_t, 16>;

/// As Q4_0, with levels that are closer together near zero.
struct IQ4_NL {
    static constexpr ElementLayout layout{"IQ4_NL", 32, 18};
    static constexpr Levels levels{-127, -104, -83, -65, -49, -35, -22, -10, 1, 13, 25, 38, 53, 69, 89, 113};
    static int level(std::uint32_t code) { return levels[code]; }
    static Codes codes(const std::byte* block, std::size_t) { return nibbles(block + 2); }
    static Line line(const std::byte* block, std::size_t) { return {half_at(block)}; }
};

/// The scale, a 6-bit factor for each run, each run's nibbles.
struct IQ4_XS {
    static constexpr ElementLayout layout{"IQ4_XS", 256, 136};
    static constexpr Levels levels = IQ4_NL::levels;
    static int level(std::uint32_t code) { return levels[code]; }
    static Codes codes(const std::byte* block, std::size_t run) { return nibbles(block + 8 + run * 16); }
    static int factor(const std::byte* block, std::size_t run) {
        const std::uint32_t low = load<std::uint32_t>(block + 4) >> run * 4 & 15;
        const std::uint32_t high = load<std::uint16_t>(block + 2) >> run * 2 & 3;
        return static_cast<int>(high << 4 | low) - 32;
    }
    static Line line(const std::byte* block, std::size_t half) {
        return {half_at(block) * static_cast<float>(factor(block, half / 2))};
    }
};

/// A byte of exponent, and nibbles that are floats with two bits of exponent. The levels are twice their values.
struct MXFP4 {
    static constexpr ElementLayout layout{"MXFP4", 32, 17};
    static constexpr Levels levels{0, 1, 2, 3, 4, 6, 8, 12, 0, -1, -2, -3, -4, -6, -8, -12};
    static int level(std::uint32_t code) { return levels[code]; }
    static Codes codes(const std::byte* block, std::size_t) { return nibbles(block + 1); }
    /// 2 to the power of `exponent` - 128.
    static float scale(std::uint32_t exponent) {
        return std::bit_cast<float>(exponent < 2 ? 0x0020'0000U << exponent : (exponent - 1) << 23);
    }
    static Line line(const std::byte* block, std::size_t) { return {scale(byte_at(block))}; }
};

}  // namespace lanewise::formats::blocks
