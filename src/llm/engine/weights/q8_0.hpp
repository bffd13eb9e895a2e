#pragma once

#include "formats/element_type.hpp"
#include "llm/engine/weights/floats.hpp"

#include <bit>
#include <cstddef>
#include <cstring>

namespace lanewise::llm {

/// 32 signed bytes under one scale. They meet their input in f32: to round it would double the error of a type that is
/// chosen for its accuracy. Packed, each byte holds its value plus 128.
struct Q8_0 {
    static constexpr formats::ElementType type = formats::ElementType::q8_0;
    static constexpr std::uint32_t piece_values = 16;
    static constexpr std::uint32_t strip_pieces = 2;
    static constexpr std::uint32_t file_bytes = 34;
    static constexpr std::uint32_t batch = 3;

    using Input = PlainInput;
    using Sum = FloatLanes<8>;
    struct Piece {
        Word4 quants;
        half scale;
    };
    struct Strip {
        Word4 quants[strip_pieces][tile_rows];
        half scales[tile_rows];
    };

    static void pack(const std::byte* file, Strip& strip, std::uint32_t row) {
        std::memcpy(&strip.scales[row], file, 2);
        for (std::size_t piece = 0; piece < strip_pieces; ++piece) {
            std::memcpy(&strip.quants[piece][row], file + 2 + 16 * piece, 16);
            for (std::uint32_t& word : strip.quants[piece][row]) word ^= 0x8080'8080U;
        }
    }

    template <Residence R = Residence::buffer>
    static Piece load(const Strip& strip, std::uint32_t piece, std::uint32_t row) {
        return {load_weights<R>(strip.quants[piece][row]), load_weights<R>(strip.scales[row])};
    }

    static void accumulate(Sum& sum, const Piece& piece, Input input, std::uint32_t index) {
        const auto* values = reinterpret_cast<const Float4*>(input.words) + std::size_t{4} * index;
        if (target::has(target::Feature::cpu)) {
            using Bytes = std::int8_t __attribute__((ext_vector_type(piece_values)));
            const Bytes bytes = __builtin_bit_cast(Bytes, piece.quants) ^ -128;
            Sum low;
            Sum high;
            std::memcpy(&low, values, sizeof(Sum));
            std::memcpy(&high, values + 2, sizeof(Sum));
            sum += float{piece.scale} *
                   (__builtin_convertvector(bytes.lo, Sum) * low + __builtin_convertvector(bytes.hi, Sum) * high);
            return;
        }
        float dot = 0;
        LW_UNROLL
        for (std::uint32_t word = 0; word < 4; ++word) {
            const Float4 four = values[word];
            LW_UNROLL
            for (std::uint32_t byte = 0; byte < 4; ++byte) dot += unbiased(piece.quants[word], byte) * four[byte];
        }
        sum[0] += piece.scale * dot;
    }

    static float total(const Sum& sum) { return target::has(target::Feature::cpu) ? BF16::total(sum) : sum[0]; }

    static void decode(const Piece& piece, float* values) {
        using Bytes = std::int8_t __attribute__((ext_vector_type(piece_values)));
        const Bytes bytes = __builtin_bit_cast(Bytes, piece.quants) ^ -128;
        const auto floats = __builtin_convertvector(bytes, FloatLanes<piece_values>) * float{piece.scale};
        std::memcpy(values, &floats, sizeof floats);
    }

    static float value(const Strip& strip, std::uint32_t row, std::uint32_t column) {
        return strip.scales[row] * unbiased(strip.quants[column / 16][row][column % 16 / 4], column % 4);
    }

private:
    /// By way of the low bits of 2^23, since a GPU converts integers more slowly than it reads them.
    static float unbiased(std::uint32_t word, std::uint32_t byte) {
        constexpr std::uint32_t base = std::bit_cast<std::uint32_t>(0x1p23F);
        const std::uint32_t bits = on_nvidia()
                                       ? pure_ptx<"prmt.b32 %0, %1, %2, %3;", std::uint32_t>(word, base, 0x7650 + byte)
                                       : base | (word >> 8 * byte & 0xFFU);
        return std::bit_cast<float>(bits) - (0x1p23F + 128);
    }
};

}  // namespace lanewise::llm
