#pragma once

#include "formats/blocks.hpp"
#include "llm/engine/weights/quantised.hpp"

#include <cstddef>
#include <cstring>

namespace lanewise::llm {

/// 256 six-bit values under one scale, with a signed 8-bit factor for each 16.
/// Packed, a value is in two's complement: its upper four bits lie as in Q4_0, and its lower two in another word.
struct Q6_K : QuantisedWeights<Q6_K> {
    static constexpr formats::ElementType type = formats::ElementType::q6_k;
    static constexpr std::uint32_t strip_pieces = 8;
    static constexpr std::uint32_t file_bytes = 210;
    static constexpr std::uint32_t batch = 2;
    static constexpr std::uint32_t code_bits = 6;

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
        for (std::size_t piece = 0; piece < strip_pieces; ++piece) {
            const formats::blocks::Codes codes = formats::blocks::Q6_K::codes(file, piece);
            Word4 uppers{};
            Word2 lowers{};
            for (std::uint32_t word = 0; word < 8; ++word) {
                const std::uint32_t plus_32 = codes[word];
                uppers[word % 4] |= ((plus_32 ^ 0x2020'2020U) >> 2 & 0x0F0F'0F0FU) << word / 4 * 4;
                lowers[word / 4] |= (plus_32 & 0x0303'0303U) << word % 4 * 2;
            }
            strip.uppers[piece][row] = uppers;
            strip.lowers[piece][row] = lowers;
            std::memcpy(&strip.factors[piece][row], file + 192 + 2 * piece, 2);
        }
        std::memcpy(&strip.scales[row], file + 208, 2);
    }

    template <Residence R = Residence::buffer>
    static Piece load(const Strip& strip, std::uint32_t piece, std::uint32_t row) {
        return {load_weights<R>(strip.uppers[piece][row]), load_weights<R>(strip.lowers[piece][row]),
                load_weights<R>(strip.factors[piece][row]), load_weights<R>(strip.scales[row])};
    }

    static Unpacked unpack(const Piece& piece) {
        return {times_four(piece, 0),
                times_four(piece, 1),
                piece.scale * (1.F / 4),
                {signed_byte(piece.factors), signed_byte(piece.factors >> 8U)}};
    }

    static void tile_codes(const Strip& strip, std::uint32_t piece, TileCodes& to) {
        to.set_nibbles(strip.uppers[piece], 8);
        to.append_pairs(strip.lowers[piece], 0);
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
};

}  // namespace lanewise::llm
