#pragma once
// Attention for the CPU: one thread a head of a token, with SIMD along the head. Scores are f32, in units of log 2.

#include <lanewise/lanewise.hpp>

#include "llm/engine/kernels/attention.hpp"
#include "llm/engine/kernels/cache_format.hpp"
#include "llm/engine/kernels/nonlinear.hpp"

#include <cmath>
#include <cstdint>
#include <limits>
#include <utility>

namespace lanewise::llm::cpu {

using Chunk = FloatLanes<chunk_values>;

/// One page's vectors of a key or value head.
template <class Cache>
struct CachedPage {
    const float* first;
    std::uint32_t vector_floats, stride;

    void load(Chunk& chunk, std::size_t position, std::uint32_t index) const {
        typename Cache::Chunk stored;
        Cache::load(stored, first + position * vector_floats, stride, index);
        LW_UNROLL
        for (std::uint32_t i = 0; i < chunk_values; ++i) chunk[i] = stored[i];
    }
};

/// Adds neighbouring lanes: those of `a`, and then those of `b`, within each half.
inline void add_neighbours(const Chunk& a, const Chunk& b, Chunk& to) {
    to = __builtin_shufflevector(a, b, 0, 2, 8, 10, 4, 6, 12, 14) +
         __builtin_shufflevector(a, b, 1, 3, 9, 11, 5, 7, 13, 15);
}

/// The query's products with `count` keys, eight at a time so that their sums overlap. Later places repeat the last.
template <class Cache>
void score_page(const Chunk* query, const CachedPage<Cache>& keys, std::uint32_t count, float* scores) {
    for (std::uint32_t first = 0; first < count; first += 8) {
        Chunk products[8] = {};
        LW_UNROLL_BY(1)
        for (std::uint32_t i = 0; i < keys.stride / chunk_values; ++i) {
            LW_UNROLL
            for (std::uint32_t k = 0; k < 8; ++k) {
                Chunk key;
                keys.load(key, std::min(first + k, count - 1), i);
                products[k] += query[i] * key;
            }
        }
        LW_UNROLL
        for (std::size_t k = 0; k < 6; ++k)
            add_neighbours(products[2 * k % 8], products[2 * k % 8 + 1], products[k % 4]);
        const Chunk sums = __builtin_shufflevector(products[0], products[1], 0, 1, 2, 3, 8, 9, 10, 11) +
                           __builtin_shufflevector(products[0], products[1], 4, 5, 6, 7, 12, 13, 14, 15);
        __builtin_memcpy(scores + first, &sums, sizeof sums);
    }
}

/// Scales `Width` chunks of `sums` from `first` by `factor`, and adds those of the values under their weights.
template <std::uint32_t Width, class Cache>
void mix_page(const float* weights, const CachedPage<Cache>& values, std::uint32_t count, std::uint32_t first,
              float factor, Chunk* sums) {
    Chunk own[Width] = {};
    LW_UNROLL_BY(1)
    for (std::size_t position = 0; position < count; ++position) {
        LW_UNROLL
        for (std::uint32_t i = 0; i < Width; ++i) {
            Chunk value;
            values.load(value, position, first + i);
            own[i] += weights[position] * value;
        }
    }
    LW_UNROLL
    for (std::uint32_t i = 0; i < Width; ++i) sums[first + i] = sums[first + i] * factor + own[i];
}

/// Writes each head as activations if `finishes`, and otherwise as its one share. It takes a page at a time, so that
/// its exponentials are vectors too.
template <class Cache>
void attention(Group<1> group, HeadLayout layout, Scoring scoring, bool finishes, Slice<const float> queries,
               Slice<const float> cache, Slice<const std::uint32_t> pages, Slice<const Progress> progress,
               Slice<float> output) {
    target::only<target::Feature::cpu>();
    layout.format = Cache::format;
    // Neighbouring groups take the same head, so that they find its keys and values in the cache.
    const std::uint32_t sharing = layout.heads / layout.kv_heads;
    const auto tokens = static_cast<std::uint32_t>(queries.size() / layout.stride() / layout.heads);
    const std::uint32_t kv_head = group.id() / sharing / tokens;
    const std::uint32_t token = group.id() / sharing % tokens;
    const std::uint32_t head = kv_head * sharing + group.id() % sharing;
    const Progress now = progress[token];
    const std::uint32_t chunks = layout.stride() / chunk_values;
    const auto* query = reinterpret_cast<const Chunk*>(&queries[(token * layout.heads + head) * layout.stride()]);

    Chunk sums[max_head_size / chunk_values];
    for (std::uint32_t i = 0; i < chunks; ++i) sums[i] = 0;
    float top = std::numeric_limits<float>::lowest();
    float weights = 0;
    for (std::uint32_t first = scoring.oldest(now.position), count = 0; first <= now.position; first += count) {
        count = std::min(page_cells - first % page_cells, now.position + 1 - first);
        const std::uint32_t cell = pages[now.pages + first / page_cells] * page_cells + first % page_cells;
        const auto page_of = [&](std::uint32_t cached_head) {
            return CachedPage<Cache>{&cache.unchecked()[layout.cache_offset(cached_head, cell)], layout.vector_floats(),
                                     layout.stride()};
        };
        FloatLanes<page_cells> page = 0;
        auto* scores = reinterpret_cast<float*>(&page);
        score_page(query, page_of(kv_head), count, scores);
        page *= scoring.scale;
        for (std::uint32_t i = 0; i < page_cells && scoring.cap != 0; ++i) scores[i] = soft_cap(scores[i], scoring.cap);
        for (std::uint32_t i = count; i < page_cells; ++i) scores[i] = -std::numeric_limits<float>::infinity();

        const float earlier_top = std::exchange(top, std::max(top, lane_max(page)));
        const float factor = fast_exp2(earlier_top - top);
        LW_UNROLL_BY(1)
        for (std::uint32_t i = 0; i < page_cells; ++i) scores[i] = fast_exp2(scores[i] - top);
        weights = weights * factor + lane_sum(page);
        std::uint32_t chunk = 0;
        for (; chunk + 8 <= chunks; chunk += 8)
            mix_page<8>(scores, page_of(layout.kv_heads + kv_head), count, chunk, factor, sums);
        for (; chunk < chunks; ++chunk)
            mix_page<1>(scores, page_of(layout.kv_heads + kv_head), count, chunk, factor, sums);
    }

    const auto* values = reinterpret_cast<const float*>(sums);
    if (finishes) {
        for (std::uint32_t i = 0; i < chunks; ++i) sums[i] *= 1 / weights;
        const Unchecked<float> out = activations_of(output, layout.heads * layout.size, token);
        for (std::uint32_t i = 0; i < layout.size; i += block_values)
            publish_block(out, (head * layout.size + i) / block_values, values + i);
        return;
    }
    const Slice<float> own = output.slice((token * layout.heads + head) * share_floats(layout), share_floats(layout));
    for (std::uint32_t i = 0; i < layout.size; ++i) own[i] = values[i];
    own[layout.stride()] = top;
    own[layout.stride() + 1] = weights;
}

}  // namespace lanewise::llm::cpu
