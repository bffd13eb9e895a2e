#pragma once

#include "llm/engine/kernels/activations.hpp"
#include "llm/engine/weights/tile_codes.hpp"

#include <cstdint>

namespace lanewise::llm {

/// A piece as signed bytes. A weight is `scale * factor * byte + offset`, with its half's factor and offset.
struct Unpacked {
    Word4 low, high;
    float scale;
    Float2 factors{1, 1};
    Float2 offsets{};
};

/// The upper (`half` 1) or lower (0) four bits of each byte, moved to its top: a signed nibble times 16.
inline Word4 nibbles(Word4 words, std::uint32_t half) {
    LW_UNROLL
    for (std::uint32_t& word : words) word = (half == 0 ? word << 4 : word) & 0xF0F0'F0F0U;
    return words;
}

/// What the weight types of under 8 bits share: pieces of 32 values, which meet their input as signed bytes.
/// `W` gives `unpack(piece)`, and for the CPU what tile_piece.hpp asks.
template <class W, bool HasOffsets = false>
struct QuantisedWeights {  // NOLINT(bugprone-crtp-constructor-accessibility): no object is ever made.
    static constexpr std::uint32_t piece_values = 2 * block_values;
    using Input = RoundedInput<HasOffsets>;
    using Sum = float;
    static float total(Sum sum) { return sum; }

    static void accumulate(Sum& sum, const auto& piece, Input input, std::uint32_t index) {
        const Unpacked own = W::unpack(piece);
        sum += own.scale * input.dot(index, own.low, own.high, own.factors);
        if constexpr (HasOffsets) {
            const Float2 sums = input.sums[index];
            sum += own.offsets[0] * sums[0];
            sum += own.offsets[1] * sums[1];
        }
    }

    static float value(const auto& strip, std::uint32_t row, std::uint32_t column) {
        const Unpacked own = W::unpack(W::load(strip, column / piece_values, row));
        const bool is_low = column % piece_values < block_values;
        const auto word_of = [=](Word4 words) {
            return column % 16 < 8 ? (column % 8 < 4 ? words[0] : words[1]) : (column % 8 < 4 ? words[2] : words[3]);
        };
        const float byte = static_cast<std::int8_t>((is_low ? word_of(own.low) : word_of(own.high)) >> column % 4 * 8);
        return own.scale * (is_low ? own.factors[0] : own.factors[1]) * byte +
               (is_low ? own.offsets[0] : own.offsets[1]);
    }
};

}  // namespace lanewise::llm
