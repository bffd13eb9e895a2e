#pragma once

#include "formats/element_type.hpp"
#include "llm/engine/weights/quantised.hpp"

#include <cstddef>
#include <cstring>

namespace lanewise::llm {

/// 256 six-bit values under one scale, with a signed 8-bit factor for each 16.
/// Packed, a value is in two's complement: its upper four bits lie as in Q4_0, and its lower two in another word.
struct Q6_K : QuantisedWeights {
    static constexpr formats::ElementType type = formats::ElementType::q6_k;
    static constexpr std::uint32_t strip_pieces = 8;
    static constexpr std::uint32_t file_bytes = 210;
    static constexpr std::uint32_t batch = 2;

    struct Piece {
        Word4 uppers;
        Word2 lowers;  ///< A word for each 16 values: byte `b` has those of value `4w + b` at bit `2w`.
        std::uint16_t factors;
        half scale;
    };
    struct Strip {
        Word4 uppers[strip_pieces][tile_rows];
        Word2 lowers[strip_pieces][tile_rows];
        std::uint16_t factors[strip_pieces][tile_rows];
        half scales[tile_rows];
    };

    static void pack(const std::byte* file, Strip& strip, std::uint32_t row) {
        // The file has 128 bytes of lower nibbles, 64 of upper pairs of bits, 16 factors and the scale.
        std::uint32_t words[48];
        std::memcpy(words, file, sizeof(words));
        for (std::uint32_t piece = 0; piece < strip_pieces; ++piece) {
            const std::uint32_t* low_bits = words + piece / 4 * 16 + piece % 2 * 8;
            const std::uint32_t* high_bits = words + 32 + piece / 4 * 8;
            Word4 uppers{};
            Word2 lowers{};
            for (std::uint32_t word = 0; word < 8; ++word) {
                const std::uint32_t plus_32 = (low_bits[word] >> piece % 4 / 2 * 4 & 0x0F0F'0F0FU) |
                                              (high_bits[word] >> piece % 4 * 2 & 0x0303'0303U) << 4;
                uppers[word % 4] |= ((plus_32 ^ 0x2020'2020U) >> 2 & 0x0F0F'0F0FU) << word / 4 * 4;
                lowers[word / 4] |= (plus_32 & 0x0303'0303U) << word % 4 * 2;
            }
            strip.uppers[piece][row] = uppers;
            strip.lowers[piece][row] = lowers;
            std::memcpy(&strip.factors[piece][row], file + 192 + 2 * piece, 2);
        }
        std::memcpy(&strip.scales[row], file + 208, 2);
    }

    static Piece load(const Strip& strip, std::uint32_t piece, std::uint32_t row) {
        return {load_once(strip.uppers[piece][row]), load_once(strip.lowers[piece][row]),
                load_once(strip.factors[piece][row]), load_once(strip.scales[row])};
    }

    static void accumulate(Sum& sum, const Piece& piece, Input input, std::uint32_t index) {
        sum += piece.scale * (1.F / 4) *
               input.dot(index, times_four(piece, 0), times_four(piece, 1), factor(piece, 0), factor(piece, 1));
    }

    static float value(const Strip& strip, std::uint32_t row, std::uint32_t column) {
        const Piece piece = load(strip, column / piece_values, row);
        const std::uint32_t half = column / 16 % 2;
        return piece.scale * (1.F / 4) * factor(piece, half) * signed_byte(times_four(piece, half), column % 16);
    }

private:
    static Word4 times_four(const Piece& piece, std::uint32_t half) {
        Word4 bytes = nibbles(piece.uppers, half);
        const std::uint32_t lowers = half == 0 ? piece.lowers[0] : piece.lowers[1];
        LW_UNROLL
        for (std::uint32_t word = 0; word < 4; ++word) {
            bytes[word] |= (word == 0 ? lowers << 2 : lowers >> (2 * word - 2)) & 0x0C0C'0C0CU;
        }
        return bytes;
    }

    static float factor(const Piece& piece, std::uint32_t half) {
        return static_cast<std::int8_t>(piece.factors >> 8 * half);
    }
};

}  // namespace lanewise::llm
