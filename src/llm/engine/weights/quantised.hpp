#pragma once

#include "llm/engine/kernels/activations.hpp"

#include <cstdint>

namespace lanewise::llm {

/// What the weight types of under 8 bits share: pieces of 32 values, which meet their input as signed bytes.
struct QuantisedWeights {
    static constexpr std::uint32_t piece_values = 2 * block_values;
    using Input = RoundedInput;
    using Sum = float;
    static float total(Sum sum) { return sum; }

    /// The upper (`half` 1) or lower (0) four bits of each byte, moved to its top: a signed nibble times 16.
    static Word4 nibbles(Word4 words, std::uint32_t half) {
        LW_UNROLL
        for (std::uint32_t& word : words) word = (half == 0 ? word << 4 : word) & 0xF0F0'F0F0U;
        return words;
    }

    static float signed_byte(Word4 words, std::uint32_t index) {
        const std::uint32_t word = index < 8 ? (index < 4 ? words[0] : words[1]) : (index < 12 ? words[2] : words[3]);
        return static_cast<std::int8_t>(word >> index % 4 * 8);
    }
};

}  // namespace lanewise::llm
