// A group keeps a block of queries, and passes over the keys with a softmax whose peak and sum grow as it goes.

#include "algo/attention/head_source.hpp"
#include "algo/attention/problem.hpp"
#include "algo/attention/tuning.hpp"

#include <lanewise/detail/algo/approximate.hpp>
#include <lanewise/detail/algo/arguments.hpp>
#include <lanewise/kernel.hpp>
#include <lanewise/tile.hpp>

#include <cmath>
#include <limits>

namespace lanewise::algo::detail {
namespace {

constexpr AttentionTuning tuning = forward_attention;
constexpr float masked = -std::numeric_limits<float>::infinity();

template <std::uint32_t Columns>
using Rows = tile::Tile<float, tuning.own_rows, Columns, tile::Fragments<attention_threads>>;

template <class T, std::uint32_t Size, std::uint32_t Threads>
void attend(Group<Threads> group, Attention problem, tile::Source<T> q, tile::Source<T> k, tile::Source<T> v,
            Heads<T> out, Slice<float> log_sums) {
    target::only<target::Feature::sm_80, target::Feature::check>();
    launch_bounds<1>();
    using Block = tile::Shared<T, tuning.other_rows, Size>;
    const HeadBlock own(problem, Side::queries, tuning.own_rows, group.id());
    const std::uint32_t end = problem.range_of(Side::queries, own.top, tuning.own_rows).end;
    const std::uint32_t shared_heads = out.layout.heads / problem.sharing;
    const auto keys = head_of(k, shared_heads, own.head / problem.sharing);
    const auto values = head_of(v, shared_heads, own.head / problem.sharing);
    const auto fill = [&](auto& load, Block& block, std::uint32_t step) {
        const std::uint32_t first = step / 2 * tuning.other_rows;
        step % 2 == 0 ? load(block, keys, first, 0) : load(block, values, first, 0);
    };
    const std::uint32_t steps = 2 * divide_up(end, tuning.other_rows);
    tile::with_loader<attention_threads, Block, tuning.stages>(group, steps, fill, [&](auto team, auto& blocks) {
        auto& queries = tile::shared<tile::Shared<T, tuning.own_rows, Size>>(team);
        tile::load(team, queries, head_of(q, out.layout.heads, own.head), own.top, 0);

        const float scale = problem.binary_scale();
        Rows<Size> result{};
        Rows<1> peak = Rows<1>::filled(std::numeric_limits<float>::lowest());
        Rows<1> own_sum{};
        LW_UNROLL_BY(1)
        for (std::uint32_t first = 0; first < end; first += tuning.other_rows) {
            Rows<tuning.other_rows> scores{};
            tile::mma(team, scores, queries, tile::transposed(blocks.next()));
            if (!problem.sees(own.top, first + tuning.other_rows - 1)) {
                scores.for_each([&](float& score, std::uint32_t row, std::uint32_t column) {
                    score = problem.sees(own.top + row, first + column) ? score : masked;
                });
            }
            const Rows<1> higher = tile::map(std::fmaxf, peak, tile::row_max(team, scores) * scale);
            const Rows<1> decay = tile::map(approximate_exp2, peak - higher);
            peak = higher;
            scores =
                tile::map([&](float score, float top) { return approximate_exp2(score * scale - top); }, scores, peak);
            own_sum = own_sum * decay + tile::detail::reduce_own(scores, std::plus{});
            result = result * decay;
            tile::mma(team, result, scores, blocks.next());
        }

        const Rows<1> sum = tile::detail::reduce_lanes(team, own_sum, std::plus{});
        tile::detail::write(team, out[own.head], own.top, 0, result * tile::map(approximate_reciprocal, sum));
        if (log_sums.empty()) return;
        const tile::detail::Plane<float> column{log_sums.unchecked().data() + std::uint64_t{own.head} * problem.queries,
                                                problem.queries, 1, 1, 1};
        tile::detail::write(team, column, own.top, 0,
                            peak * std::numbers::ln2_v<float> + tile::map([](float x) { return std::log(x); }, sum));
    });
}

template <std::uint32_t Size, std::uint32_t Threads, class T>
Result<void> launch(const Stream& stream, const Attention& problem, const ForwardArrays<T>& arrays) {
    return stream.launch(Groups<Threads>{blocks_of(arrays.q, tuning.own_rows)}, kernel<attend<T, Size, Threads>>,
                         problem, LW_TRY(source_of(arrays.q)), LW_TRY(source_of(arrays.k)), LW_TRY(source_of(arrays.v)),
                         arrays.out, arrays.log_sums);
}

template <std::uint32_t Size, class T>
Result<void> launch(const Stream& stream, const DeviceInfo& device, const Attention& problem,
                    const ForwardArrays<T>& arrays) {
    return device.compute_capability == 90
               ? launch<Size, attention_threads + tile::loader_threads>(stream, problem, arrays)
               : launch<Size, attention_threads>(stream, problem, arrays);
}

}  // namespace

template <class T>
Result<void> attend_on_tensor_cores(const Stream& stream, const DeviceInfo& device, const Attention& problem,
                                    const ForwardArrays<T>& arrays) {
    return layout_of(arrays.q).size <= small_tensor_head ? launch<small_tensor_head>(stream, device, problem, arrays)
                                                         : launch<largest_tensor_head>(stream, device, problem, arrays);
}

template decltype(attend_on_tensor_cores<half>) attend_on_tensor_cores<half>;
template decltype(attend_on_tensor_cores<bfloat16>) attend_on_tensor_cores<bfloat16>;

}  // namespace lanewise::algo::detail
