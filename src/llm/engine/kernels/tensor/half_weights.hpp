#pragma once
// Turns weights of any type but F32 into f16, in registers.

#include <lanewise/sm80.hpp>

#include "llm/engine/kernels/tensor/half_batch.hpp"
#include "llm/engine/weights/weight_type.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>

namespace lanewise::llm::tensor {

/// 16 values, two to a word.
using HalfWords = std::array<std::uint32_t, 8>;

inline std::uint32_t multiply_add_pairs(std::uint32_t a, std::uint32_t b, std::uint32_t c) {
    return pure_ptx<"fma.rn.f16x2 %0, %1, %2, %3;", std::uint32_t>(a, b, c);
}

/// `scale * (byte - 128) + offset`. A byte goes into the low bits of 1,024, from where it is taken out exactly, over
/// 128: the scale, that much larger, then stays clear of f16's subnormals.
inline HalfWords scale_bytes(Word4 bytes, float scale, float offset) {
    constexpr std::uint32_t both = 0x1'0001;
    const std::uint32_t scales = sm80::pack<half>(128 * scale, 128 * scale);
    const std::uint32_t offsets = sm80::pack<half>(offset, offset);
    HalfWords words;
    LW_UNROLL
    for (std::uint32_t word = 0; word < words.size(); ++word) {
        const std::uint32_t raised = select_bytes(bytes[word / 2], half(1024).bits(), word % 2 == 0 ? 0x5150 : 0x5352);
        const std::uint32_t centred = multiply_add_pairs(raised, both * half(1.F / 128).bits(), both * half(-9).bits());
        words[word] = multiply_add_pairs(centred, scales, offsets);
    }
    return words;
}

/// `run_columns` weights of one row, as they are stored.
template <WeightType W>
struct WeightRun {
    static constexpr std::uint32_t size = run_columns / W::piece_values;
    std::array<typename W::Piece, size> pieces;

    /// Past the row's end it repeats the last piece, which then meets zeros.
    void load(const W::Strip* tile, std::uint32_t row, std::uint32_t run, std::uint32_t row_pieces) {
        LW_UNROLL
        for (std::uint32_t i = 0; i < size; ++i) {
            const std::uint32_t index = std::min(run * size + i, row_pieces - 1);
            pieces[i] = W::load(tile[index / W::strip_pieces], index % W::strip_pieces, row);
        }
    }

    /// Its first (0) or second (1) 16 values.
    [[nodiscard]] HalfWords decode(std::uint32_t part) const {
        if constexpr (std::same_as<W, Q8_0>) {
            return scale_bytes(pieces[part].quants, pieces[part].scale, 0);
        } else if constexpr (size == 1) {
            const Unpacked own = W::unpack(pieces[0]);
            Word4 bytes = part == 0 ? own.low : own.high;
            LW_UNROLL
            for (std::uint32_t& word : bytes) word ^= 0x8080'8080U;
            return scale_bytes(bytes, own.scale * own.factors[part], own.offsets[part]);
        } else {
            HalfWords words;
            LW_UNROLL
            for (std::uint32_t word = 0; word < words.size(); ++word) {
                const std::uint32_t pair = pieces[2 * part + word / 4][word % 4];
                words[word] = std::same_as<W, F16> ? pair
                                                   : sm80::pack<half>(std::bit_cast<float>(pair << 16),
                                                                      std::bit_cast<float>(pair & 0xFFFF'0000U));
            }
            return words;
        }
    }
};

}  // namespace lanewise::llm::tensor
