#pragma once
// Attention for GPUs. A team of neighbouring lanes takes a position, and keeps a running softmax of its own;
// the teams meet only at the end. Scores are f32, in units of log 2.

#include <lanewise/lanewise.hpp>

#include "llm/engine/kernels/attention.hpp"
#include "llm/engine/kernels/cache_format.hpp"
#include "llm/engine/kernels/nonlinear.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>

namespace lanewise::llm::gpu {

inline constexpr std::uint32_t attention_threads = 256;
inline constexpr std::uint32_t team_lanes = 8;
inline constexpr std::uint32_t teams = attention_threads / team_lanes;
static_assert(teams == page_cells, "the teams take a page at a time");

using Plain = PlainCache<float>;

/// A lane's part of a head: chunks `lane`, `lane + team_lanes`, ...
template <class Cache, std::uint32_t HeadCapacity>
using HeadPart = std::array<typename Cache::Chunk, HeadCapacity / chunk_values / team_lanes>;

template <class Cache, std::uint32_t HeadCapacity>
void load_part(HeadPart<Cache, HeadCapacity>& part, const float* head, std::uint32_t stride, std::uint32_t lane) {
    LW_UNROLL
    for (std::uint32_t i = 0, chunk = lane; i < part.size(); ++i, chunk += team_lanes) {
        if (chunk * chunk_values < stride) Cache::load(part[i], head, stride, chunk);
    }
}

/// Where a key-value head of one text lies.
struct CachedHead {
    const float* cache;
    const std::uint32_t* pages;
    std::uint32_t kv_head;
};

/// The keys and values that a team holds in registers: positions `first`, `first + teams`, ...
template <class Cache, std::uint32_t HeadCapacity>
struct CacheBatch {
    using Part = HeadPart<Cache, HeadCapacity>;
    static constexpr std::uint32_t size = std::clamp<std::uint32_t>(128 / sizeof(Part), 1, 4);
    std::array<Part, size> keys{}, values{};

    /// Loads those of its positions that lie from `from` up to `to`.
    void load(const HeadLayout& layout, CachedHead head, std::uint32_t lane, std::uint32_t first, std::uint32_t from,
              std::uint32_t to) {
        // All pages are asked for before any is needed, so that their latencies overlap.
        std::array<std::uint32_t, size> pages{};
        LW_UNROLL
        for (std::uint32_t i = 0; i < size; ++i) {
            if (first + i * teams < to) pages[i] = head.pages[first / page_cells + i];
        }
        LW_UNROLL
        for (std::uint32_t i = 0, position = first; i < size; ++i, position += teams) {
            if (position < from || position >= to) continue;
            const std::uint32_t cell = pages[i] * page_cells + first % page_cells;
            load_part<Cache, HeadCapacity>(keys[i], head.cache + layout.cache_offset(head.kv_head, cell),
                                           layout.stride(), lane);
            load_part<Cache, HeadCapacity>(values[i],
                                           head.cache + layout.cache_offset(layout.kv_heads + head.kv_head, cell),
                                           layout.stride(), lane);
        }
    }
};

/// Gives each lane its team's sums. Every thread must call it.
template <bool Shuffles, std::size_t Count>
void add_over_team(Group<attention_threads> group, std::array<float, Count>& values) {
    if (Shuffles) {
        LW_UNROLL
        for (std::uint32_t mask = 1; mask < team_lanes; mask *= 2) {
            LW_UNROLL
            for (float& value : values) value += group.subgroup().shuffle_xor(value, mask);
        }
        return;
    }
    const auto parts = group.shared<float, Count * attention_threads>().unchecked();
    const std::uint32_t thread = group.local_id();
    group.barrier();
    LW_UNROLL
    for (std::uint32_t k = 0; k < Count; ++k) parts[k * attention_threads + thread] = values[k];
    group.barrier();
    LW_UNROLL
    for (std::uint32_t k = 0; k < Count; ++k)
        values[k] = tree_sum<team_lanes>(&parts[k * attention_threads + thread / team_lanes * team_lanes]);
}

/// A softmax-weighted sum of values, scaled so that the top score so far has weight 1.
template <std::uint32_t HeadCapacity>
struct RunningSoftmax {
    static constexpr std::uint32_t lane_values = HeadCapacity / team_lanes;
    float top = std::numeric_limits<float>::lowest();
    float weights = 0;
    HeadPart<Plain, HeadCapacity> sum{};

    static decltype(auto) at(auto& part, std::uint32_t i) { return part[i / chunk_values][i % chunk_values]; }

    void raise_top(float new_top) {
        const float factor = fast_exp2(top - new_top);
        top = new_top;
        weights *= factor;
        LW_UNROLL
        for (std::uint32_t i = 0; i < lane_values; ++i) at(sum, i) *= factor;
    }

    /// Takes in the batch's positions from `oldest` up to `end`.
    template <bool Shuffles, class Batch>
    void add(Group<attention_threads> group, const HeadPart<Plain, HeadCapacity>& query, Scoring scoring,
             const Batch& batch, std::uint32_t first, std::uint32_t oldest, std::uint32_t end) {
        std::array<float, Batch::size> scores{};
        LW_UNROLL
        for (std::uint32_t k = 0; k < Batch::size; ++k) {
            LW_UNROLL
            for (std::uint32_t i = 0; i < lane_values; ++i) scores[k] += at(query, i) * at(batch.keys[k], i);
        }
        add_over_team<Shuffles>(group, scores);
        LW_UNROLL
        for (float& score : scores) score *= scoring.scale;
        if (scoring.cap != 0) {
            LW_UNROLL
            for (float& score : scores) score = soft_cap(score, scoring.cap);
        }
        float new_top = top;
        LW_UNROLL
        for (std::uint32_t k = 0; k < Batch::size; ++k) {
            const std::uint32_t position = first + k * teams;
            scores[k] = position >= oldest && position < end ? scores[k] : -std::numeric_limits<float>::infinity();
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
template <std::uint32_t Width, bool Shuffles, std::uint32_t HeadCapacity>
HeadShare merge_teams(Group<attention_threads> group, RunningSoftmax<HeadCapacity> own) {
    const std::uint32_t thread = group.local_id();
    const std::uint32_t team = thread / team_lanes;
    const std::uint32_t lane = thread % team_lanes;
    const auto tops = group.shared<float, teams>().unchecked();
    const auto weights = group.shared<float, teams>().unchecked();
    const auto sums = group.shared<Vec<float, chunk_values>, teams * Width / chunk_values>().unchecked();
    if (lane == 0) tops[team] = own.top;
    group.barrier();

    constexpr std::uint32_t sharers = Shuffles ? team_lanes : 1;
    float top = tops[lane % sharers];
    LW_UNROLL
    for (std::uint32_t i = sharers; i < teams; i += sharers) top = std::fmax(top, tops[lane % sharers + i]);
    LW_UNROLL
    for (std::uint32_t mask = 1; mask < sharers; mask *= 2) {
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

struct AttentionPlan {
    std::uint32_t splits;
    /// The output is the finished heads as activations, which needs one split and heads of whole blocks. Otherwise it
    /// is the groups' shares.
    bool finishes;
    bool is_alone;
    std::uint32_t groups;  ///< That have work.
};

/// Group `(token * heads + head) * splits + split` takes its share of a head's positions.
/// `Shuffles` needs a subgroup to hold a whole team, and is much the faster.
template <class Cache, std::uint32_t HeadCapacity, bool Shuffles>
void attention(Group<attention_threads> group, HeadLayout layout, Scoring scoring, AttentionPlan plan,
               Slice<const float> queries, Slice<const float> cache, Slice<const std::uint32_t> pages,
               Slice<const Progress> progress, Slice<float> output) {
    if constexpr (!Shuffles) target::only<target::Feature::wgsl, target::Feature::check>();
    launch_bounds<2>();
    if (is_spare(group, plan.groups)) return;
    layout.format = Cache::format;
    const std::uint32_t thread = group.local_id();
    const std::uint32_t team = thread / team_lanes;
    const std::uint32_t lane = thread % team_lanes;
    const std::uint32_t token = group.id() / plan.splits / layout.heads;
    const std::uint32_t head = group.id() / plan.splits % layout.heads;
    const std::uint32_t position = progress.unchecked()[token].position;
    const CachedHead cached{cache.unchecked().data(), &pages.unchecked()[progress.unchecked()[token].pages],
                            head / (layout.heads / layout.kv_heads)};
    const std::uint32_t oldest = scoring.oldest(position);
    const std::uint32_t base = oldest / teams * teams;
    const std::uint32_t share = round_up(divide_up(position + 1 - base, plan.splits), teams);
    const std::uint32_t begin = base + group.id() % plan.splits * share;
    const std::uint32_t end = std::min(begin + share, position + 1);

    // What earlier passes wrote need not wait.
    CacheBatch<Cache, HeadCapacity> batch;
    const std::uint32_t loaded = plan.is_alone ? std::min({end, position, begin + batch.size * teams}) : 0;
    batch.load(layout, cached, lane, begin + team, oldest, loaded);
    wait_for_previous_launch();

    HeadPart<Plain, HeadCapacity> query{};
    load_part<Plain, HeadCapacity>(query, &queries.unchecked()[group.id() / plan.splits * layout.stride()],
                                   layout.stride(), lane);
    RunningSoftmax<HeadCapacity> softmax;
    LW_UNROLL_BY(1)
    for (std::uint32_t first = begin; first < end; first += batch.size * teams) {
        batch.load(layout, cached, lane, first + team, std::max(loaded, oldest), end);
        softmax.template add<Shuffles>(group, query, scoring, batch, first + team, oldest, end);
    }

    // WebGPU promises only 16 KiB of shared memory.
    const HeadShare merged = target::has(target::Feature::wgsl) ? merge_teams<64, Shuffles>(group, softmax)
                                                                : merge_teams<HeadCapacity, Shuffles>(group, softmax);
    if (plan.finishes) {
        publish<HeadCapacity>(group, activations_of(output, layout.heads * layout.size, token), head * layout.size,
                              layout.size, {thread, merged.element * fast_reciprocal(merged.weights)});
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
