#include "llm/engine/kernels/tensor/attention.hpp"

#include <lanewise/tile.hpp>

#include "llm/engine/kernels/cache_format.hpp"
#include "llm/engine/kernels/nonlinear.hpp"

#include <cmath>
#include <limits>

namespace lanewise::llm::tensor {
namespace {

constexpr std::uint32_t threads = 128;
/// Positions are taken two pages at a time.
constexpr std::uint32_t block_positions = 2 * page_cells;

template <std::uint32_t Size>
using Block = tile::Shared<half, 64, Size>;
template <std::uint32_t Columns>
using Rows = tile::Tile<float, query_rows, Columns, tile::Fragments<threads>>;

/// How many blocks are on their way. A lone token's group fills its seat; others share a multiprocessor.
template <std::uint32_t Size, bool IsAlone>
constexpr std::uint32_t stages = IsAlone ? seat_bytes / sizeof(Block<Size>) - 1 : 3;

/// Calls `visit(chunk, row, column)` for each of the thread's chunks of 16 bytes. Its rows are 16 apart.
template <std::uint32_t Size>
void for_each_chunk(Block<Size>& block, std::uint32_t thread, const auto& visit) {
    LW_UNROLL
    for (std::uint32_t i = 0; i < 4 * Size / 64; ++i) {
        const std::uint32_t row = i % 4 * 16 + thread / 8;
        const std::uint32_t column = i / 4 * 64 + thread % 8 * chunk_values;
        visit(reinterpret_cast<Word4&>(block.elements[block.place_of(row, column)]), row, column);
    }
}

Word4 narrowed(const auto& chunk, float scale = 1) {
    Word4 words;
    LW_UNROLL
    for (std::uint32_t i = 0; i < 4; ++i) words[i] = sm80::pack<half>(chunk[2 * i] * scale, chunk[2 * i + 1] * scale);
    return words;
}

/// A group's queries: row `r` is head `r % sharing` of those that share `kv_head`, in the run's token `r / sharing`.
struct Queries {
    TokenRun run;
    std::uint32_t kv_head, sharing;

    [[nodiscard]] bool exists(std::uint32_t row) const { return row < run.count * sharing; }
    [[nodiscard]] std::uint32_t token(std::uint32_t row) const { return run.first + row / sharing; }
    [[nodiscard]] std::uint32_t head(std::uint32_t row) const { return kv_head * sharing + row % sharing; }
};

/// Loads the positions of one head from `first`. Those outside `oldest` to `end` may hold anything, and become zeros.
template <class Cache, std::uint32_t Size>
void load_positions(Block<Size>& block, std::uint32_t thread, const HeadLayout& layout, const float* head,
                    const std::uint32_t* pages, std::uint32_t first, std::uint32_t oldest, std::uint32_t end) {
    const std::uint32_t low = pages[first / page_cells];
    const std::uint32_t high = pages[first / page_cells + (first + page_cells < end)];
    for_each_chunk(block, thread, [&](Word4& to, std::uint32_t row, std::uint32_t column) {
        const bool exists = (first + row >= oldest) & (first + row < end) & (column < layout.stride());
        const float* vector =
            head + layout.cache_offset(0, (row < page_cells ? low : high) * page_cells + row % page_cells);
        if constexpr (Cache::format == CacheFormat::f16) {
            sm80::copy_async(&to, vector + (exists ? column / 2 : 0), exists);
        } else {
            typename Cache::Chunk chunk{};
            if (exists) Cache::load(chunk, vector, layout.stride(), column / chunk_values);
            to = narrowed(chunk);
        }
    });
}

/// Writes the thread's elements of one row of `result`, times `factor`.
template <std::uint32_t Size>
void write_head(const Rows<Size>& result, std::uint32_t slot, float factor, const HeadLayout& layout, HalfLayout halves,
                std::uint32_t token, std::uint32_t head, Unchecked<std::uint32_t> words) {
    const auto pair = [&](std::uint32_t j) {
        return sm80::pack<half>(result.own[slot][j] * factor, result.own[slot][j + 1] * factor);
    };
    if (layout.size != Size) {
        LW_UNROLL
        for (std::uint32_t j = 0; j < Size / 4; j += 2) {
            if (result.column_of(j) < layout.size)
                words[halves.word_of(token, head * layout.size + result.column_of(j))] = pair(j);
        }
        return;
    }
    // The same pair of each run of a step is the same thread's, and they lie side by side.
    constexpr std::uint32_t runs = std::min(Size, step_columns) / run_columns;
    LW_UNROLL
    for (std::uint32_t i = 0; i < Size / 8 / runs; ++i) {
        const std::uint32_t j = i / 4 * step_columns / 4 + i % 4 * 2;
        Vec<std::uint32_t, runs> pairs;
        LW_UNROLL
        for (std::uint32_t run = 0; run < runs; ++run) pairs[run] = pair(j + run * run_columns / 4);
        reinterpret_cast<decltype(pairs)&>(words[halves.word_of(token, head * Size + result.column_of(j))]) = pairs;
    }
}

/// The groups take the last runs first, since in a prompt those see the most. Scores are in units of log 2.
template <class Cache, std::uint32_t Size, bool IsAlone>
void attend_run(Group<threads> group, HeadLayout layout, Scoring scoring, HalfLayout halves, std::uint32_t splits,
                Slice<const TokenRun> runs, Slice<const float> all_queries, Slice<const float> cache,
                Slice<const std::uint32_t> all_pages, Slice<const Progress> progress, Slice<float> shares,
                Slice<std::uint32_t> words, Slice<float> factors) {
    target::only<target::Feature::sm_90a>();
    launch_bounds<Size <= 128 ? 3 : 1>();
    if (is_spare(group, runs.size() * layout.kv_heads * splits)) return;
    layout.format = Cache::format;
    const std::uint32_t thread = group.local_id();
    const std::uint32_t split = group.id() % splits;
    const Queries own{runs[runs.size() - 1 - group.id() / splits / layout.kv_heads],
                      group.id() / splits % layout.kv_heads, layout.heads / layout.kv_heads};
    const Progress now = progress[own.run.first];
    const std::uint32_t last = now.position + own.run.count - 1;
    const std::uint32_t oldest = scoring.oldest(now.position);
    const std::uint32_t base = oldest / page_cells * page_cells;
    const std::uint32_t share = round_up(divide_up(last + 1 - base, splits), block_positions);
    const std::uint32_t begin = base + split * share;
    const std::uint32_t end = std::max(std::min(begin + share, last + 1), begin);

    auto blocks = tile::pipeline<Block<Size>, tile::Depth{.hopper = stages<Size, IsAlone>}, tile::Loads::gathers>(
        group, 2 * divide_up(end - begin, block_positions),
        [&](auto& /*load*/, Block<Size>& block, std::uint32_t step) {
            // What earlier passes wrote need not wait.
            if (!IsAlone || begin + (step / 2 + 1) * block_positions > last) wait_for_previous_launch();
            load_positions<Cache>(block, thread, layout,
                                  &cache.unchecked()[layout.cache_offset(step % 2 * layout.kv_heads + own.kv_head, 0)],
                                  &all_pages.unchecked()[now.pages], begin + step / 2 * block_positions, oldest, end);
        });
    wait_for_previous_launch();
    auto& queries = tile::shared<Block<Size>>(group);
    for_each_chunk(queries, thread, [&](Word4& to, std::uint32_t row, std::uint32_t column) {
        Vec<float, chunk_values> chunk{};
        if (own.exists(row) && column < layout.stride()) {
            const std::uint32_t head = own.token(row) * layout.heads + own.head(row);
            chunk = reinterpret_cast<const decltype(chunk)&>(all_queries.unchecked()[head * layout.stride() + column]);
        }
        to = narrowed(chunk, scoring.scale);
    });

    Rows<Size> result{};
    Rows<1> top = Rows<1>::filled(std::numeric_limits<float>::lowest());
    Rows<1> weights{};
    const std::array positions{now.position + top.row_of(0) / own.sharing, now.position + top.row_of(1) / own.sharing};
    LW_UNROLL_BY(1)
    for (std::uint32_t first = begin; first < end; first += block_positions) {
        Rows<block_positions> scores{};
        tile::mma(group, scores, queries, tile::transposed(blocks.next()));
        if (scoring.cap != 0) scores = tile::map(soft_cap, scores, scoring.cap);
        if (first + block_positions > now.position + 1 || first < scoring.oldest(last)) {
            tile::detail::repeat<2, block_positions / 4>([&](std::uint32_t i, std::uint32_t j) {
                // The difference wraps for a later position.
                const std::uint32_t age = positions[i] - scores.column_of(j, first);
                if (age >= (scoring.window != 0 ? scoring.window : 1U << 31))
                    scores.own[i][j] = -std::numeric_limits<float>::infinity();
            });
        }
        const Rows<1> higher = tile::map(std::fmaxf, top, tile::row_max(group, scores));
        const Rows<1> decay = tile::map(fast_exp2, top - higher);
        top = higher;
        scores = tile::map(fast_exp2, scores - top);
        weights = weights * decay + tile::detail::reduce_own(scores, std::plus{});
        result = result * decay;
        tile::mma(group, result, scores, blocks.next());
    }
    weights = tile::detail::reduce_lanes(group, weights, std::plus{});

    LW_UNROLL
    for (std::uint32_t slot = 0; slot < 2; ++slot) {
        const std::uint32_t row = top.row_of(slot);
        if (!own.exists(row)) continue;
        const std::uint32_t token = own.token(row);
        const std::uint32_t head = own.head(row);
        if (splits == 1) {
            write_head(result, slot, fast_reciprocal(weights.own[slot][0]), layout, halves, token, head,
                       words.unchecked());
            if (head != 0) continue;
            // A mean of values in f16 cannot overflow.
            if (thread % 4 == 0) factors[token] = 1;
            const std::uint32_t width = layout.heads * layout.size;
            for (std::uint32_t column = width + thread % 4 * 2; column < round_up(width, step_columns); column += 8)
                words[halves.word_of(token, column)] = 0;
            continue;
        }
        float* to = &shares.unchecked()[((token * layout.heads + head) * splits + split) * share_floats(layout)];
        LW_UNROLL
        for (std::uint32_t j = 0; j < Size / 4; j += 2) {
            if (result.column_of(j) < layout.size)
                reinterpret_cast<Float2&>(to[result.column_of(j)]) = {result.own[slot][j], result.own[slot][j + 1]};
        }
        if (thread % 4 == 0) reinterpret_cast<Float2&>(to[layout.stride()]) = {top.own[slot][0], weights.own[slot][0]};
    }
}

template <class Cache, bool IsAlone>
Result<void> attend_with(Launcher& launcher, const Attention& attention, const BufferSlice<TokenRun>& runs,
                         std::uint32_t splits, const HalfBatch& halves) {
    const HeadLayout& layout = attention.layout;
    const auto grid =
        launcher.seated(Groups<threads>{runs.size() * layout.kv_heads * splits}, IsAlone ? 1 : 0, seat_bytes);
    const auto launch = [&](auto own_kernel) {
        return launcher.stream.launch(grid, own_kernel, layout, attention.scoring.in_powers_of_two(),
                                      HalfLayout{halves.count}, splits, runs, attention.queries, attention.cache,
                                      attention.pages, attention.progress, attention.shares, halves.words,
                                      halves.factors);
    };
    return layout.size <= 64    ? launch(kernel<attend_run<Cache, 64, IsAlone>>)
           : layout.size <= 128 ? launch(kernel<attend_run<Cache, 128, IsAlone>>)
                                : launch(kernel<attend_run<Cache, max_head_size, IsAlone>>);
}

}  // namespace

std::uint32_t useful_splits(const Launcher& launcher, const HeadLayout& layout, std::uint32_t runs, std::uint32_t count,
                            std::uint32_t positions, std::uint32_t most_shares) {
    // Splitting costs two more launches, which take as long as a group does for this many positions.
    constexpr std::uint32_t least_positions = 512;
    if (count == 1) return std::clamp(launcher.compute_units / layout.kv_heads, 2U, most_attention_splits);
    if (positions < least_positions) return 1;
    const std::uint32_t filling = 2 * launcher.compute_units / (runs * layout.kv_heads);
    return std::max(std::min({filling, most_attention_splits, most_shares / count}), 1U);
}

Result<void> attend(Launcher& launcher, const Attention& attention, const BufferSlice<TokenRun>& runs,
                    std::uint32_t splits, const HalfBatch& halves) {
    const auto with = [&]<class Cache, bool IsAlone> {
        return attend_with<Cache, IsAlone>(launcher, attention, runs, splits, halves);
    };
    LW_TRY((attention.layout.format != CacheFormat::f16 ? with.operator()<ByteCache, false>()
            : attention.is_alone                        ? with.operator()<PlainCache<half>, true>()
                                                        : with.operator()<PlainCache<half>, false>()));
    return splits == 1 ? Result<void>{} : merge_splits(launcher, attention, splits);
}

}  // namespace lanewise::llm::tensor
