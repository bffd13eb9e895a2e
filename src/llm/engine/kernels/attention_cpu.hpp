#pragma once
// Attention for the CPU: one thread a head of a token, with SIMD along the head. Scores are f32, in units of log 2.

#include <lanewise/lanewise.hpp>

#include "llm/engine/kernels/attention.hpp"
#include "llm/engine/kernels/cache_format.hpp"
#include "llm/engine/kernels/nonlinear.hpp"

#include <cmath>
#include <cstdint>
#include <limits>

namespace lanewise::llm::cpu {

using Chunk = FloatLanes<chunk_values>;

template <class Stored>
void widen(Chunk& chunk, const Stored& stored) {
    LW_UNROLL
    for (std::uint32_t i = 0; i < chunk_values; ++i) chunk[i] = stored[i];
}

/// Leaves each head's one share in `shares`. It takes a page at a time, so that its exponentials are vectors too.
template <class Cache>
void attention(Group<1> group, HeadLayout layout, Scoring scoring, Slice<const float> queries, Slice<const float> cache,
               Slice<const std::uint32_t> pages, Slice<const Progress> progress, Slice<float> shares) {
    target::only<target::Feature::cpu>();
    layout.format = Cache::format;
    const Progress now = progress[group.id() / layout.heads];
    const std::uint32_t kv_head = group.id() % layout.heads / (layout.heads / layout.kv_heads);
    const std::uint32_t chunks = layout.stride() / chunk_values;
    const auto* query = reinterpret_cast<const Chunk*>(&queries[group.id() * layout.stride()]);

    Chunk sums[max_head_size / chunk_values] = {};
    float top = std::numeric_limits<float>::lowest();
    float weights = 0;
    for (std::uint32_t first = scoring.oldest(now.position), count = 0; first <= now.position; first += count) {
        count = std::min(page_cells - first % page_cells, now.position + 1 - first);
        const std::uint32_t cell = pages[now.pages + first / page_cells] * page_cells + first % page_cells;
        const auto load = [&](Chunk& chunk, std::uint32_t head, std::uint32_t position, std::uint32_t index) {
            const float* vector = &cache.unchecked()[layout.cache_offset(head, cell)];
            typename Cache::Chunk stored;
            Cache::load(stored, vector + std::size_t{position} * layout.vector_floats(), layout.stride(), index);
            widen(chunk, stored);
        };
        float scores[page_cells];
        const float earlier_top = top;
        for (std::uint32_t position = 0; position < count; ++position) {
            Chunk products = 0, key = 0;
            for (std::uint32_t i = 0; i < chunks; ++i) {
                load(key, kv_head, position, i);
                products += query[i] * key;
            }
            const auto four = products.lo + products.hi;
            const float score = ((four[0] + four[2]) + (four[1] + four[3])) * scoring.scale;
            scores[position] = scoring.cap != 0 ? soft_cap(score, scoring.cap) : score;
            top = std::max(top, scores[position]);
        }
        const float factor = std::exp2(earlier_top - top);
        for (std::uint32_t position = 0; position < count; ++position)
            scores[position] = std::exp2(scores[position] - top);
        weights *= factor;
        for (std::uint32_t position = 0; position < count; ++position) weights += scores[position];
        for (std::uint32_t i = 0; i < chunks; ++i) {
            Chunk sum = 0, value = 0;
            for (std::uint32_t position = 0; position < count; ++position) {
                load(value, layout.kv_heads + kv_head, position, i);
                sum += scores[position] * value;
            }
            sums[i] = sums[i] * factor + sum;
        }
    }

    const Slice<float> own = shares.slice(group.id() * share_floats(layout), share_floats(layout));
    for (std::uint32_t i = 0; i < layout.size; ++i) own[i] = sums[i / chunk_values][i % chunk_values];
    own[layout.stride()] = top;
    own[layout.stride() + 1] = weights;
}

}  // namespace lanewise::llm::cpu
