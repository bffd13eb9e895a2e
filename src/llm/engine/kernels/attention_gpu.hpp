#pragma once
// Attention for GPUs. A team of neighbouring lanes takes a position, and keeps a running softmax of its own;
// the teams meet only at the end. Scores are f32, in units of log 2.

#include <lanewise/lanewise.hpp>

#include "llm/engine/kernels/activations.hpp"
#include "llm/engine/kernels/attention.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>

namespace lanewise::llm::gpu {

inline constexpr std::uint32_t attention_threads = 256;
inline constexpr std::uint32_t team_lanes = 8;
inline constexpr std::uint32_t teams = attention_threads / team_lanes;

/// A lane's part of a head: chunks `lane`, `lane + team_lanes`, ...
template <class Number, std::uint32_t HeadCapacity>
using HeadPart = std::array<Vec<Number, chunk_values>, HeadCapacity / chunk_values / team_lanes>;

template <std::uint32_t HeadCapacity, class Number>
void load_part(HeadPart<Number, HeadCapacity>& part, const Number* head, std::uint32_t stride, std::uint32_t lane) {
    LW_UNROLL
    for (std::uint32_t i = 0, chunk = lane; i < part.size(); ++i, chunk += team_lanes) {
        if (chunk * chunk_values < stride) part[i] = reinterpret_cast<const Vec<Number, chunk_values>*>(head)[chunk];
    }
}

/// The keys and values that a team holds in registers: positions `first`, `first + teams`, ...
template <class Number, std::uint32_t HeadCapacity>
struct CacheBatch {
    using Part = HeadPart<Number, HeadCapacity>;
    static constexpr std::uint32_t size = std::clamp<std::uint32_t>(128 / sizeof(Part), 1, 4);
    std::array<Part, size> keys{}, values{};

    /// Loads those of its positions that lie from `from` up to `to`.
    void load(const HeadLayout& layout, const Number* cache, std::uint32_t kv_head, std::uint32_t lane,
              std::uint32_t first, std::uint32_t from, std::uint32_t to) {
        LW_UNROLL
        for (std::uint32_t i = 0, position = first; i < size; ++i, position += teams) {
            if (position < from || position >= to) continue;
            load_part<HeadCapacity>(keys[i], cache + layout.cache_offset(kv_head, position), layout.stride(), lane);
            load_part<HeadCapacity>(values[i], cache + layout.cache_offset(layout.kv_heads + kv_head, position),
                                    layout.stride(), lane);
        }
    }
};

/// A softmax-weighted sum of values, scaled so that the top score so far has weight 1.
template <std::uint32_t HeadCapacity>
struct RunningSoftmax {
    static constexpr std::uint32_t lane_values = HeadCapacity / team_lanes;
    float top = std::numeric_limits<float>::lowest();
    float weights = 0;
    HeadPart<float, HeadCapacity> sum{};

    static decltype(auto) at(auto& part, std::uint32_t i) { return part[i / chunk_values][i % chunk_values]; }

    void raise_top(float new_top) {
        const float factor = fast_exp2(top - new_top);
        top = new_top;
        weights *= factor;
        LW_UNROLL
        for (std::uint32_t i = 0; i < lane_values; ++i) at(sum, i) *= factor;
    }

    /// Takes in the batch's positions below `end`.
    template <class Batch>
    void add(Subgroup subgroup, const HeadPart<float, HeadCapacity>& query, float scale, const Batch& batch,
             std::uint32_t first, std::uint32_t end) {
        std::array<float, Batch::size> scores{};
        LW_UNROLL
        for (std::uint32_t k = 0; k < Batch::size; ++k) {
            LW_UNROLL
            for (std::uint32_t i = 0; i < lane_values; ++i) scores[k] += at(query, i) * at(batch.keys[k], i);
        }
        LW_UNROLL
        for (std::uint32_t mask = 1; mask < team_lanes; mask *= 2) {
            LW_UNROLL
            for (float& score : scores) score += subgroup.shuffle_xor(score, mask);
        }
        float new_top = top;
        LW_UNROLL
        for (std::uint32_t k = 0; k < Batch::size; ++k) {
            scores[k] = first + k * teams < end ? scores[k] * scale : -std::numeric_limits<float>::infinity();
            new_top = std::fmax(new_top, scores[k]);
        }
        raise_top(new_top);
        LW_UNROLL
        for (std::uint32_t k = 0; k < Batch::size; ++k) {
            const float weight = fast_exp2(scores[k] - top);
            weights += weight;
            LW_UNROLL
            for (std::uint32_t i = 0; i < lane_values; ++i) at(sum, i) += weight * at(batch.values[k], i);
        }
    }
};

/// A head's running softmax, as thread `t` sees it: with element `t` of the sum.
struct HeadShare {
    float top, weights, element;
};

/// The teams' sums pass through shared memory `Width` elements at a time.
template <std::uint32_t Width, std::uint32_t HeadCapacity>
HeadShare merge_teams(Group<attention_threads> group, RunningSoftmax<HeadCapacity> own) {
    const std::uint32_t thread = group.local_id();
    const std::uint32_t team = thread / team_lanes;
    const std::uint32_t lane = thread % team_lanes;
    const auto tops = group.shared<float, teams>().unchecked();
    const auto weights = group.shared<float, teams>().unchecked();
    const auto sums = group.shared<Vec<float, chunk_values>, teams * Width / chunk_values>().unchecked();
    if (lane == 0) tops[team] = own.top;
    group.barrier();

    float top = tops[lane];
    LW_UNROLL
    for (std::uint32_t i = team_lanes; i < teams; i += team_lanes) top = std::fmax(top, tops[lane + i]);
    LW_UNROLL
    for (std::uint32_t mask = 1; mask < team_lanes; mask *= 2) {
        top = std::fmax(top, group.subgroup().shuffle_xor(top, mask));
    }
    own.raise_top(top);
    if (lane == 0) weights[team] = own.weights;

    constexpr std::uint32_t lane_chunks = Width / chunk_values / team_lanes;
    HeadShare share{top, 0, 0};
    LW_UNROLL
    for (std::uint32_t part = 0; part < HeadCapacity / Width; ++part) {
        if (part != 0) group.barrier();
        LW_UNROLL
        for (std::uint32_t i = 0; i < lane_chunks; ++i) {
            sums[(team * lane_chunks + i) * team_lanes + lane] = own.sum[part * lane_chunks + i];
        }
        group.barrier();
        if (thread / Width != part) continue;
        share.weights = tree_sum<teams>(weights.data());
        share.element = tree_sum<teams>(reinterpret_cast<const float*>(sums.data()) + thread % Width, Width);
    }
    return share;
}

/// Group `head * splits + split` takes its share of a head's positions. `output` gets the finished heads as
/// activations if `finishes`, which needs one split and heads of whole blocks, and otherwise the groups' shares.
template <class Number, std::uint32_t HeadCapacity>
void attention(Group<attention_threads> group, HeadLayout layout, float scale, std::uint32_t splits, bool finishes,
               Slice<const float> queries, Slice<const float> cache_floats, Slice<const Progress> progress,
               Slice<float> output) {
    launch_bounds<2>();
    allow_next_launch();
    const std::uint32_t thread = group.local_id();
    const std::uint32_t team = thread / team_lanes;
    const std::uint32_t lane = thread % team_lanes;
    const std::uint32_t head = group.id() / splits;
    const std::uint32_t kv_head = head / (layout.heads / layout.kv_heads);
    const std::uint32_t position = progress.unchecked()[0].position;
    const std::uint32_t share = round_up(divide_up(position + 1, splits), teams);
    const std::uint32_t begin = group.id() % splits * share;
    const std::uint32_t end = std::min(begin + share, position + 1);
    const auto* cache = reinterpret_cast<const Number*>(cache_floats.unchecked().data());

    // Earlier positions were written by earlier passes; only the newest has to wait.
    CacheBatch<Number, HeadCapacity> batch;
    std::uint32_t loaded = std::min({end, position, begin + batch.size * teams});
    batch.load(layout, cache, kv_head, lane, begin + team, begin, loaded);
    wait_for_previous_launch();

    HeadPart<float, HeadCapacity> query{};
    load_part<HeadCapacity>(query, &queries.unchecked()[head * layout.stride()], layout.stride(), lane);
    RunningSoftmax<HeadCapacity> softmax;
    LW_UNROLL_BY(1)
    for (std::uint32_t first = begin; first < end; first += batch.size * teams) {
        batch.load(layout, cache, kv_head, lane, first + team, loaded, end);
        softmax.add(group.subgroup(), query, scale, batch, first + team, end);
    }

    // WebGPU promises only 16 KiB of shared memory.
    const HeadShare merged = target::has(target::Feature::wgsl) ? merge_teams<64>(group, softmax)
                                                                : merge_teams<HeadCapacity>(group, softmax);
    if (finishes) {
        publish<HeadCapacity>(group, output.unchecked(), head * layout.size, layout.size,
                              {thread, merged.element * fast_reciprocal(merged.weights)});
    } else if (thread < layout.size) {
        float* own = &output.unchecked()[group.id() * share_floats(layout)];
        own[thread] = merged.element;
        if (thread == 0) {
            own[layout.stride()] = merged.top;
            own[layout.stride() + 1] = merged.weights;
        }
    }
}

}  // namespace lanewise::llm::gpu
