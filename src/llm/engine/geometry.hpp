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

/// The floats that hold a vector as the input of a matrix. For `B` blocks:
///
///     | 8-bit values: 4B | scales: B | each block's sum: B | its sum of squares: B | f32 values: 16B |
///
/// Each kernel that makes a vector writes both forms, as its readers may have any weight type. Padding stays zero.
/// The vectors of a batch follow each other.
struct ActivationLayout {
    static constexpr std::uint32_t floats_per_block = 23;
    std::uint32_t blocks;  ///< A multiple of 4, so that each part is aligned to 16 bytes.

    static constexpr ActivationLayout for_values(std::uint32_t count) {
        return {round_up(divide_up(count, block_values), 4)};
    }
    static constexpr ActivationLayout of_buffer(std::uint64_t floats) {
        return {static_cast<std::uint32_t>(floats) / floats_per_block};
    }

    [[nodiscard]] constexpr std::uint32_t scales() const { return 4 * blocks; }
    [[nodiscard]] constexpr std::uint32_t sums() const { return 5 * blocks; }
    [[nodiscard]] constexpr std::uint32_t squares() const { return 6 * blocks; }
    [[nodiscard]] constexpr std::uint32_t values() const { return 7 * blocks; }
    [[nodiscard]] constexpr std::uint32_t floats() const { return floats_per_block * blocks; }
};

inline constexpr std::uint32_t max_head_size = 256;
/// Attention reads heads this many elements at a time.
inline constexpr std::uint32_t chunk_values = 8;
/// The cache is handed out in pages of this many cells. A cell holds one position of one text.
inline constexpr std::uint32_t page_cells = 32;

enum class CacheFormat : std::uint32_t {
    f32,
    f16,
    q8,  ///< A head's signed bytes, and then an f32 scale for every `cache_block_values` of them.
};
inline constexpr std::uint32_t cache_block_values = 32;

/// One layer's attention. Its cache is `[keys, values][kv_head][cell]`; its queries are `[token][head][stride]`.
struct HeadLayout {
    std::uint32_t heads = 0;
    std::uint32_t kv_heads = 0;
    std::uint32_t size = 0;
    std::uint32_t cells = 0;
    CacheFormat format = CacheFormat::f32;

    [[nodiscard]] constexpr std::uint32_t stride() const { return round_up(size, chunk_values); }
    /// What a head takes in the cache.
    [[nodiscard]] constexpr std::uint32_t vector_floats() const {
        if (format == CacheFormat::q8) return stride() / 4 + round_up(divide_up(size, cache_block_values), 2);
        return format == CacheFormat::f16 ? stride() / 2 : stride();
    }
    /// Where a cell's vector starts, in floats. Values follow keys as heads `kv_heads` and up.
    [[nodiscard]] constexpr std::uint32_t cache_offset(std::uint32_t kv_head, std::uint32_t cell) const {
        return (kv_head * cells + cell) * vector_floats();
    }
    [[nodiscard]] constexpr std::uint64_t cell_floats() const { return std::uint64_t{2} * kv_heads * vector_floats(); }
    [[nodiscard]] constexpr std::uint64_t cache_floats() const { return cell_floats() * cells; }
};

/// What the device knows of one token of a pass, so that one recording serves every token of a text.
/// Only the last launch of a pass changes it, so the others may read it before they wait for their predecessor.
struct Progress {
    std::uint32_t position = 0;
    float temperature = 0;  ///< 0 is greedy.
    std::uint32_t seed_low = 0;
    std::uint32_t seed_high = 0;
    std::uint32_t token = 0;
    std::uint32_t cell = 0;   ///< Where the cache holds this position.
    std::uint32_t pages = 0;  ///< Where its text's list of pages starts in the table of them.
};

inline constexpr std::uint32_t max_active_experts = 64;

/// One of the experts that a token passes through.
struct Route {
    std::uint32_t expert = 0;
    float weight = 0;
};

/// Sampled in place of a token when a logit is not finite.
inline constexpr std::uint32_t no_token = 0xFFFF'FFFF;

}  // namespace lanewise::llm
