#pragma once
// Writing and reading the vectors that pass between launches. See ActivationLayout.

#include <lanewise/group.hpp>
#include <lanewise/numeric.hpp>

#include "llm/engine/geometry.hpp"
#include "llm/engine/kernels/float_lanes.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>

namespace lanewise::llm {

/// A vector in f32, as float weights read it.
struct PlainInput {
    const Word4* words;

    /// The range of an activation buffer that holds this form, in floats.
    static constexpr std::uint32_t first(ActivationLayout layout) { return layout.values(); }
    static constexpr std::uint32_t last(ActivationLayout layout) { return layout.floats(); }
    static PlainInput at(const Word4* words, ActivationLayout /*layout*/) { return {words}; }
};

/// A vector rounded to 8 bits, as quantised weights read it. Those with offsets read its sums too.
template <bool WithSums>
struct RoundedInput {
    const Word4* blocks;
    const Float2 *scales, *sums;  ///< Of two blocks.

    static constexpr std::uint32_t first(ActivationLayout /*layout*/) { return 0; }
    static constexpr std::uint32_t last(ActivationLayout layout) { return WithSums ? layout.squares() : layout.sums(); }
    static RoundedInput at(const Word4* words, ActivationLayout layout) {
        return {words, reinterpret_cast<const Float2*>(words + layout.scales() / 4),
                reinterpret_cast<const Float2*>(words + layout.sums() / 4)};
    }

    /// The dot product of blocks `2 * pair` and `2 * pair + 1` with 32 signed bytes, each half under its own factor.
    [[nodiscard]] float dot(std::uint32_t pair, Word4 low, Word4 high, Float2 factors) const {
        const Float2 scale = scales[pair];
        return static_cast<float>(dot_block(blocks[2 * pair], low)) * (scale[0] * factors[0]) +
               static_cast<float>(dot_block(blocks[2 * pair + 1], high)) * (scale[1] * factors[1]);
    }

private:
    static std::int32_t dot_block(Word4 a, Word4 b) {
        return dot4_i8(a[3], b[3], dot4_i8(a[2], b[2], dot4_i8(a[1], b[1], dot4_i8(a[0], b[0]))));
    }
};

/// Keeps the scale of a block of zeros above zero.
inline constexpr float least_magnitude = 1e-30F;

/// The largest magnitude of a block. Comparing bits keeps a NaN, which then reaches the logits and is reported.
template <std::uint32_t Count = block_values>
float largest_magnitude(const float* block) {
    std::uint32_t top = std::bit_cast<std::uint32_t>(least_magnitude);
    LW_UNROLL
    for (std::uint32_t i = 0; i < Count; ++i) {
        top = std::max(top, std::bit_cast<std::uint32_t>(block[i]) & 0x7FFF'FFFFU);
    }
    return std::bit_cast<float>(top);
}

/// Four values, times `factor`, as signed bytes.
inline std::uint32_t round_to_bytes(const float* values, float factor) {
    std::uint32_t word = 0;
    LW_UNROLL
    for (std::uint32_t i = 0; i < 4; ++i) {
        word |= (std::bit_cast<std::uint32_t>(values[i] * factor + integer_in_low_bits) & 0xFFU) << 8 * i;
    }
    return word;
}

namespace cpu {

/// The sum of what a block is rounded to. The CPU's codes are not centred, so any other would magnify the rounding.
inline float rounded_sum(const float* block, float scale) {
    FloatLanes<block_values> own;
    __builtin_memcpy(&own, block, sizeof own);
    own = own * (1 / scale) + integer_in_low_bits;
    own -= integer_in_low_bits;
    return lane_sum(own) * scale;
}

/// Writes block number `block` in both forms. `gains` are those of the RMS norm that follows, or null.
inline void publish_block(Unchecked<float> out, std::uint32_t block, const float* values,
                          const float* gains = nullptr) {
    using Block = FloatLanes<block_values>;
    using Bits = std::uint32_t __attribute__((ext_vector_type(block_values)));
    using Bytes = std::uint8_t __attribute__((ext_vector_type(block_values)));
    const auto layout = ActivationLayout::of_buffer(out.size());
    Block own;
    __builtin_memcpy(&own, values, sizeof own);
    const Block squares = own * own;
    if (gains != nullptr) {
        Block factors;
        __builtin_memcpy(&factors, gains, sizeof factors);
        own *= factors;
    }
    const Bits magnitudes = Bits(own) & 0x7FFF'FFFFU;
    const float scale =
        std::bit_cast<float>(std::max(lane_max(magnitudes), std::bit_cast<std::uint32_t>(least_magnitude))) *
        (1.F / 127);
    const Block rounded = own * (1 / scale) + integer_in_low_bits;
    const Bytes bytes = __builtin_convertvector(Bits(rounded), Bytes);
    __builtin_memcpy(&out[block * block_values / 4], &bytes, sizeof bytes);
    __builtin_memcpy(&out[layout.values() + block * block_values], &own, sizeof own);
    out[layout.scales() + block] = scale;
    out[layout.sums() + block] = rounded_sum(reinterpret_cast<const float*>(&own), scale);
    out[layout.squares() + block] = lane_sum(squares);
}

}  // namespace cpu

/// Vector number `index` of a batch whose vectors have `width` values.
inline Unchecked<float> activations_of(Slice<float> batch, std::uint32_t width, std::uint32_t index) {
    const std::uint32_t floats = ActivationLayout::for_values(width).floats();
    return batch.slice(index * floats, floats).unchecked();
}

/// One thread's element of a vector that its group writes.
struct Element {
    std::uint32_t index;  ///< Among the group's elements; beyond their count where the thread has none.
    float value;
    float gain = 1;  ///< The weight of the RMS norm that follows. Its readers divide by the root mean square.
};

/// As `publish`, with no barrier, for subgroups of 32.
inline void publish_by_lanes(Subgroup subgroup, Unchecked<float> out, std::uint32_t first, std::uint32_t count,
                             Element element, std::uint32_t spread) {
    const bool exists = element.index < count;
    const float own = exists ? element.value * element.gain : 0;
    std::uint32_t top = std::bit_cast<std::uint32_t>(largest_magnitude<1>(&own));
    float sum = own;
    float square = exists ? element.value * element.value : 0;
    LW_UNROLL
    for (std::uint32_t mask = 1; mask < block_values; mask *= 2) {
        top = std::max(top, subgroup.shuffle_xor(top, mask * spread));
        sum += subgroup.shuffle_xor(sum, mask * spread);
        square += subgroup.shuffle_xor(square, mask * spread);
    }
    if (!exists) return;
    const auto layout = ActivationLayout::of_buffer(out.size());
    const std::uint32_t index = first + element.index;
    const float scale = std::bit_cast<float>(top) * (1.F / 127);
    out[layout.values() + index] = own;
    reinterpret_cast<std::uint8_t*>(out.data())[index] =
        std::bit_cast<std::uint32_t>(own * fast_reciprocal(scale) + integer_in_low_bits);
    if (index % block_values != 0) return;
    out[layout.scales() + index / block_values] = scale;
    out[layout.sums() + index / block_values] = sum;
    out[layout.squares() + index / block_values] = square;
}

/// Writes the `count` elements from `first` in both forms. Both are whole blocks. Every thread must call it.
/// Thread `spread * i` has element `i`.
template <std::uint32_t Capacity, std::uint32_t Threads>
void publish(Group<Threads> group, Unchecked<float> out, std::uint32_t first, std::uint32_t count, Element element,
             std::uint32_t spread = 1) {
    static_assert(Capacity <= Threads);
    if (on_nvidia()) return publish_by_lanes(group.subgroup(), out, first, count, element, spread);
    const auto layout = ActivationLayout::of_buffer(out.size());
    const auto values = group.template shared<float, Capacity>().unchecked();
    const auto squares = group.template shared<float, Capacity>().unchecked();
    if (element.index < count) {
        values[element.index] = out[layout.values() + first + element.index] = element.value * element.gain;
        squares[element.index] = element.value * element.value;
    }
    group.barrier();

    // Four threads share a block, a word each.
    const std::uint32_t word = group.local_id();
    if (word >= count / 4) return;
    const std::uint32_t block = word / 4;
    const float scale = largest_magnitude(&values[block * block_values]) * (1.F / 127);
    out[first / 4 + word] = std::bit_cast<float>(round_to_bytes(&values[word * 4], fast_reciprocal(scale)));
    const float square = tree_sum<block_values>(&squares[block * block_values]);
    const float sum = target::has(target::Feature::cpu) ? cpu::rounded_sum(&values[block * block_values], scale)
                                                        : tree_sum<block_values>(&values[block * block_values]);
    if (word % 4 == 0) {
        out[layout.scales() + first / block_values + block] = scale;
        out[layout.sums() + first / block_values + block] = sum;
        out[layout.squares() + first / block_values + block] = square;
    }
}

}  // namespace lanewise::llm
