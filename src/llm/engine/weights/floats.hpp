#pragma once

#include <lanewise/numeric.hpp>

#include "formats/element_type.hpp"
#include "llm/engine/kernels/activations.hpp"

#include <cstddef>
#include <cstring>

namespace lanewise::llm {

/// f32, f16 or bf16 weights, which meet their input in f32.
template <class Number, formats::ElementType Type>
struct FloatWeights {
    static constexpr formats::ElementType type = Type;
    static constexpr std::uint32_t piece_values = 16 / sizeof(Number);
    static constexpr std::uint32_t strip_pieces = 1;
    static constexpr std::uint32_t file_bytes = 16;
    static constexpr std::uint32_t batch = 4;

    using Input = PlainInput;
    using Piece = Word4;
    using Sum = FloatLanes<piece_values>;
    struct Strip {
        Piece rows[tile_rows];
    };

    static void pack(const std::byte* file, Strip& strip, std::uint32_t row) {
        std::memcpy(&strip.rows[row], file, file_bytes);
    }

    template <Residence R = Residence::buffer>
    static Piece load(const Strip& strip, std::uint32_t /*piece*/, std::uint32_t row) {
        return load_weights<R>(strip.rows[row]);
    }

    static void accumulate(Sum& sum, const Piece& piece, Input input, std::uint32_t index) {
        Sum weights;
        widen(piece, weights);
        struct Values {
            Word4 words[piece_values / 4];
        };
        sum += weights * __builtin_bit_cast(Sum, reinterpret_cast<const Values*>(input.words)[index]);
    }

    static float total(const Sum& sum) {
        float all = sum[0];
        LW_UNROLL
        for (std::uint32_t i = 1; i < piece_values; ++i) all += sum[i];
        return all;
    }

    static void decode(const Piece& piece, float* values) {
        Sum weights;
        widen(piece, weights);
        std::memcpy(values, &weights, sizeof weights);
    }

    static float value(const Strip& strip, std::uint32_t row, std::uint32_t column) {
        return reinterpret_cast<const Number*>(&strip.rows[row])[column];
    }

private:
    static void widen(const Piece& piece, Sum& weights) {
        using Bits = std::uint16_t __attribute__((ext_vector_type(piece_values)));
        using Words = std::uint32_t __attribute__((ext_vector_type(piece_values)));
        if constexpr (Type == formats::ElementType::f16) {
#if defined(__FLT16_MAX__)
            using Halves = _Float16 __attribute__((ext_vector_type(piece_values)));
            weights = __builtin_convertvector(__builtin_bit_cast(Halves, piece), Sum);
#else
            for (std::uint32_t i = 0; i < piece_values; ++i) weights[i] = reinterpret_cast<const Number*>(&piece)[i];
#endif
        } else if constexpr (Type == formats::ElementType::bf16) {
            weights = __builtin_bit_cast(Sum, __builtin_convertvector(__builtin_bit_cast(Bits, piece), Words) << 16);
        } else {
            weights = __builtin_bit_cast(Sum, piece);
        }
    }
};

using F32 = FloatWeights<float, formats::ElementType::f32>;
using F16 = FloatWeights<half, formats::ElementType::f16>;
using BF16 = FloatWeights<bfloat16, formats::ElementType::bf16>;

}  // namespace lanewise::llm
