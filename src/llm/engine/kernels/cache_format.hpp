#pragma once
// Reading and writing a head's vector in the cache, in each CacheFormat.

#include <lanewise/numeric.hpp>

#include "llm/engine/kernels/activations.hpp"

#include <bit>
#include <cstdint>

namespace lanewise::llm {

template <class Number>
struct PlainCache {
    using Chunk = Vec<Number, chunk_values>;
    static constexpr CacheFormat format = sizeof(Number) == 2 ? CacheFormat::f16 : CacheFormat::f32;

    /// Returning a chunk of halves would unpack it, into twice the registers.
    static void load(Chunk& to, const float* vector, std::uint32_t /*stride*/, std::uint32_t chunk) {
        to = reinterpret_cast<const Chunk*>(vector)[chunk];
    }
};

struct ByteCache {
    struct Chunk {
        Word2 bytes;
        float scale;

        float operator[](std::uint32_t index) const { return scale * signed_byte(bytes[index / 4] >> index % 4 * 8); }
    };
    static constexpr CacheFormat format = CacheFormat::q8;

    static void load(Chunk& to, const float* vector, std::uint32_t stride, std::uint32_t chunk) {
        to = {reinterpret_cast<const Word2*>(vector)[chunk],
              vector[stride / 4 + chunk * chunk_values / cache_block_values]};
    }
};

/// Float number `word` of the vector that holds `values`, which are padded with zeros to `max_head_size`.
inline float cache_word(const HeadLayout& layout, const float* values, std::uint32_t word) {
    if (layout.format == CacheFormat::f32) return values[word];
    if (layout.format == CacheFormat::f16)
        return std::bit_cast<float>(Vec<half, 2>{values[2 * word], values[2 * word + 1]});
    const std::uint32_t byte_words = layout.stride() / 4;
    const std::uint32_t block = word < byte_words ? 4 * word / cache_block_values : word - byte_words;
    const float scale = largest_magnitude<cache_block_values>(&values[block * cache_block_values]) * (1.F / 127);
    return word < byte_words ? std::bit_cast<float>(round_to_bytes(&values[4 * word], fast_reciprocal(scale))) : scale;
}

}  // namespace lanewise::llm
