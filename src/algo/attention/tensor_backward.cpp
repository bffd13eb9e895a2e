// On each side, `scored` is q or k and `weighed` is dout or v.

#include "algo/attention/head_source.hpp"
#include "algo/attention/problem.hpp"
#include "algo/attention/tuning.hpp"

#include <lanewise/detail/algo/approximate.hpp>
#include <lanewise/detail/algo/arguments.hpp>
#include <lanewise/kernel.hpp>
#include <lanewise/tile.hpp>

namespace lanewise::algo::detail {
namespace {

constexpr AttentionTuning tuning = backward_attention;
using Layout = tile::Fragments<attention_threads>;

template <class T, std::uint32_t Rows, std::uint32_t Size>
struct Pair {
    tile::Shared<T, Rows, Size> scored;
    tile::Shared<T, Rows, Size> weighed;
};

/// A number for each query from `first`: a column on the queries' side, and a row on the keys'.
template <Side Own>
auto per_query(Slice<const float> all, std::uint32_t queries, std::uint32_t head, std::uint32_t first) {
    constexpr bool is_column = Own == Side::queries;
    tile::Tile<float, is_column ? tuning.own_rows : 1, is_column ? 1 : tuning.other_rows, Layout> numbers;
    const float* const of_head = all.unchecked().data() + std::uint64_t{head} * queries;
    numbers.for_each([&](float& number, std::uint32_t row, std::uint32_t column) {
        number = first + row + column < queries ? of_head[first + row + column] : 0;
    });
    return numbers;
}

/// The queries' side leaves `dweighed` alone.
template <class T, std::uint32_t Size, Side Own>
void differentiate(Group<attention_threads> group, Attention problem, tile::Source<T> own_scored,
                   tile::Source<T> own_weighed, tile::Source<T> other_scored, tile::Source<T> other_weighed,
                   Slice<const float> log_sums, Slice<const float> deltas, Heads<T> dscored, Heads<T> dweighed) {
    target::only<target::Feature::sm_80, target::Feature::check>();
    launch_bounds<Own == Side::queries && Size == small_tensor_head ? 2 : 1>();
    constexpr bool owns_keys = Own == Side::keys;
    using Stage = Pair<T, tuning.other_rows, Size>;
    const HeadBlock block(problem, Own, tuning.own_rows, group.id());
    const RowRange range = problem.range_of(Own, block.top, tuning.own_rows);
    const std::uint32_t own_heads = dscored.layout.heads;
    const std::uint32_t other_heads = owns_keys ? own_heads * problem.sharing : own_heads / problem.sharing;
    const std::uint32_t first_head = owns_keys ? block.head * problem.sharing : block.head / problem.sharing;
    const std::uint32_t head_steps = divide_up(range.end - range.first, tuning.other_rows);
    const std::uint32_t steps = (owns_keys ? problem.sharing : 1) * head_steps;
    const auto head_at = [&](std::uint32_t step) { return first_head + (owns_keys ? step / head_steps : 0); };
    const auto row_at = [&](std::uint32_t step) {
        return range.first + (owns_keys ? step % head_steps : step) * tuning.other_rows;
    };
    auto stages = tile::pipeline<Stage, tuning.stages>(group, steps, [&](auto& load, Stage& stage, std::uint32_t step) {
        load(stage.scored, head_of(other_scored, other_heads, head_at(step)), row_at(step), 0);
        load(stage.weighed, head_of(other_weighed, other_heads, head_at(step)), row_at(step), 0);
    });
    auto& own = tile::shared<Pair<T, tuning.own_rows, Size>>(group);
    tile::load(group, own.scored, head_of(own_scored, own_heads, block.head), block.top, 0);
    tile::load(group, own.weighed, head_of(own_weighed, own_heads, block.head), block.top, 0);

    tile::Tile<float, tuning.own_rows, Size, Layout> scored_sums{};
    tile::Tile<float, tuning.own_rows, Size, Layout> weighed_sums{};
    const float scale = problem.binary_scale();
    LW_UNROLL_BY(1)
    for (std::uint32_t step = 0; step < steps; ++step) {
        const std::uint32_t query = owns_keys ? row_at(step) : block.top;
        const std::uint32_t key = owns_keys ? block.top : row_at(step);
        const std::uint32_t query_head = owns_keys ? head_at(step) : block.head;
        const auto log_sum = per_query<Own>(log_sums, problem.queries, query_head, query);
        const Stage& other = stages.next();
        tile::Tile<float, tuning.own_rows, tuning.other_rows, Layout> shares{};
        tile::mma(group, shares, own.scored, tile::transposed(other.scored));
        shares = tile::map([&](float score, float offset) { return approximate_exp2(score * scale - offset); }, shares,
                           log_sum * std::numbers::log2e_v<float>);
        if (!problem.sees(query, key + (owns_keys ? tuning.own_rows : tuning.other_rows) - 1)) {
            shares.for_each([&](float& share, std::uint32_t row, std::uint32_t column) {
                share = problem.sees(query + (owns_keys ? column : row), key + (owns_keys ? row : column)) ? share : 0;
            });
        }
        const auto delta = per_query<Own>(deltas, problem.queries, query_head, query);
        if constexpr (owns_keys) tile::mma(group, weighed_sums, shares, other.weighed);
        auto slopes = tile::map([](float /*share*/, float offset) { return -offset; }, shares, delta);
        tile::mma(group, slopes, own.weighed, tile::transposed(other.weighed));
        tile::mma(group, scored_sums, shares * slopes, other.scored);
    }
    tile::detail::write(group, dscored[block.head], block.top, 0, scored_sums * problem.scale);
    if constexpr (owns_keys) tile::detail::write(group, dweighed[block.head], block.top, 0, weighed_sums);
}

template <std::uint32_t Size, class T>
Result<void> launch(const Stream& stream, const Attention& problem, const BackwardArrays<T>& arrays) {
    const auto q = LW_TRY(source_of(arrays.q));
    const auto k = LW_TRY(source_of(arrays.k));
    const auto v = LW_TRY(source_of(arrays.v));
    const auto dout = LW_TRY(source_of(arrays.dout));
    LW_TRY(stream.launch(Groups<attention_threads>{blocks_of(arrays.q, tuning.own_rows)},
                         kernel<differentiate<T, Size, Side::queries>>, problem, q, dout, k, v, arrays.log_sums,
                         arrays.deltas, arrays.dq, arrays.dv));
    return stream.launch(Groups<attention_threads>{blocks_of(arrays.k, tuning.own_rows)},
                         kernel<differentiate<T, Size, Side::keys>>, problem, k, v, q, dout, arrays.log_sums,
                         arrays.deltas, arrays.dk, arrays.dv);
}

}  // namespace

template <class T>
Result<void> differentiate_on_tensor_cores(const Stream& stream, const Attention& problem,
                                           const BackwardArrays<T>& arrays) {
    return layout_of(arrays.q).size <= small_tensor_head ? launch<small_tensor_head>(stream, problem, arrays)
                                                         : launch<largest_tensor_head>(stream, problem, arrays);
}

template decltype(differentiate_on_tensor_cores<half>) differentiate_on_tensor_cores<half>;
template decltype(differentiate_on_tensor_cores<bfloat16>) differentiate_on_tensor_cores<bfloat16>;

}  // namespace lanewise::algo::detail
