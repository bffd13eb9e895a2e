#pragma once
// The sizes that the host's layout of memory and the kernels agree on.

#include <concepts>
#include <cstdint>
#include <type_traits>

namespace lanewise::llm {

template <std::unsigned_integral T>
constexpr T divide_up(T value, std::type_identity_t<T> step) {
    return (value + step - 1) / step;
}

template <std::unsigned_integral T>
constexpr T round_up(T value, std::type_identity_t<T> step) {
    return divide_up(value, step) * step;
}

/// A matrix is stored in tiles of this many rows.
inline constexpr std::uint32_t tile_rows = 16;

/// Activations are rounded to 8 bits in blocks of this many, with one scale a block. It equals `tile_rows`, so that
/// the group that computes a tile can round it, and no consumer has to.
inline constexpr std::uint32_t block_values = tile_rows;

/// The floats of a buffer that holds a vector as the input of a matrix. For `B` blocks:
///
///     | 8-bit values: 4B | scales: B | each block's sum of squares: B | f32 values: 16B |
///
/// Each kernel that makes a vector writes both forms, as its readers may have any weight type. Padding stays zero.
struct ActivationLayout {
    static constexpr std::uint32_t floats_per_block = 22;
    std::uint32_t blocks;  ///< A multiple of 4, so that each part is aligned to 16 bytes.

    static constexpr ActivationLayout for_values(std::uint32_t count) {
        return {round_up(divide_up(count, block_values), 4)};
    }
    static constexpr ActivationLayout of_buffer(std::uint64_t floats) {
        return {static_cast<std::uint32_t>(floats) / floats_per_block};
    }

    [[nodiscard]] constexpr std::uint32_t scales() const { return 4 * blocks; }
    [[nodiscard]] constexpr std::uint32_t squares() const { return 5 * blocks; }
    [[nodiscard]] constexpr std::uint32_t values() const { return 6 * blocks; }
    [[nodiscard]] constexpr std::uint32_t floats() const { return floats_per_block * blocks; }
};

inline constexpr std::uint32_t max_head_size = 256;
/// Attention reads heads this many elements at a time.
inline constexpr std::uint32_t chunk_values = 8;

/// One layer's attention. Its cache is `[keys, values][kv_head][position][stride]`; its queries are `[head][stride]`.
struct HeadLayout {
    std::uint32_t heads = 0;
    std::uint32_t kv_heads = 0;
    std::uint32_t size = 0;
    std::uint32_t context = 0;
    bool half_cache = false;  ///< The cache holds f16, and otherwise f32.

    [[nodiscard]] constexpr std::uint32_t stride() const { return round_up(size, chunk_values); }
    /// Where a position's vector starts, in elements. Values follow keys as heads `kv_heads` and up.
    [[nodiscard]] constexpr std::uint32_t cache_offset(std::uint32_t kv_head, std::uint32_t position) const {
        return (kv_head * context + position) * stride();
    }
    [[nodiscard]] constexpr std::uint64_t cache_elements() const {
        return std::uint64_t{2} * kv_heads * context * stride();
    }
    [[nodiscard]] constexpr std::uint64_t cache_floats() const { return cache_elements() / (half_cache ? 2 : 1); }
};

/// What the device knows of a generation, so that one recording serves every token.
/// Only the last launch of a pass changes it, so the others may read it before they wait for their predecessor.
struct Progress {
    std::uint32_t position = 0;
    float temperature = 0;  ///< 0 is greedy.
    std::uint32_t seed_low = 0;
    std::uint32_t seed_high = 0;
};

/// Sampled in place of a token when a logit is not finite.
inline constexpr std::uint32_t no_token = 0xFFFF'FFFF;

}  // namespace lanewise::llm
