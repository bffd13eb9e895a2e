#pragma once
// Attention for the CPU: one thread a head, with SIMD along the head. Scores are f32, in units of log 2.

#include <lanewise/lanewise.hpp>

#include "llm/engine/kernels/attention.hpp"
#include "llm/engine/kernels/hardware.hpp"

#include <cmath>
#include <cstdint>
#include <limits>

namespace lanewise::llm::cpu {

using Chunk = FloatLanes<chunk_values>;

template <class Number>
void load_chunk(Chunk& chunk, const Number* first) {
    LW_UNROLL
    for (std::uint32_t i = 0; i < chunk_values; ++i) chunk[i] = first[i];
}

/// Leaves each head's one share in `shares`.
template <class Number>
void attention(Group<1> group, HeadLayout layout, float scale, Slice<const float> queries,
               Slice<const float> cache_floats, Slice<const Progress> progress, Slice<float> shares) {
    target::only<target::Feature::cpu>();
    const std::uint32_t head = group.id();
    const std::uint32_t kv_head = head / (layout.heads / layout.kv_heads);
    const std::uint32_t chunks = layout.stride() / chunk_values;
    const auto* cache = reinterpret_cast<const Number*>(cache_floats.unchecked().data());
    const float* query = &queries[head * layout.stride()];

    Chunk sums[max_head_size / chunk_values] = {};
    float top = std::numeric_limits<float>::lowest();
    float weights = 0;
    for (std::uint32_t position = 0, last = progress[0].position; position <= last; ++position) {
        const Number* key = cache + layout.cache_offset(kv_head, position);
        const Number* value = cache + layout.cache_offset(layout.kv_heads + kv_head, position);
        Chunk products = 0, a = 0, b = 0;
        for (std::size_t i = 0; i < chunks; ++i) {
            load_chunk(a, query + i * chunk_values);
            load_chunk(b, key + i * chunk_values);
            products += a * b;
        }
        const auto four = products.lo + products.hi;
        const float score = ((four[0] + four[2]) + (four[1] + four[3])) * scale;
        if (score > top) {
            const float factor = std::exp2(top - score);
            top = score;
            weights *= factor;
            for (std::size_t i = 0; i < chunks; ++i) sums[i] *= factor;
        }
        const float weight = std::exp2(score - top);
        weights += weight;
        for (std::size_t i = 0; i < chunks; ++i) {
            load_chunk(b, value + i * chunk_values);
            sums[i] += weight * b;
        }
    }

    const Slice<float> own = shares.slice(head * share_floats(layout), share_floats(layout));
    for (std::uint32_t i = 0; i < layout.size; ++i) own[i] = sums[i / chunk_values][i % chunk_values];
    own[layout.stride()] = top;
    own[layout.stride() + 1] = weights;
}

}  // namespace lanewise::llm::cpu
