// Attention in `float`. An array of another type, or whose rows do not suit the Worker, goes through a padded copy.

#include "algo/attention/problem.hpp"
#include "algo/attention/workers.hpp"
#include "algo/network/operands.hpp"
#include "message/message.hpp"

#include <lanewise/detail/algo/approximate.hpp>
#include <lanewise/kernel.hpp>

#include <cmath>
#include <limits>

namespace lanewise::algo::detail {
namespace {

template <class Worker>
void attend(Group<Worker::threads> group, Attention problem, Heads<const float> q, Heads<const float> k,
            Heads<const float> v, Heads<float> out, Slice<float> log_sums) {
    using Numbers = Worker::Numbers;
    const std::uint32_t rows = Worker::group_rows(q.layout.size);
    const HeadBlock block(problem, Side::queries, rows, group.id());
    const Worker worker(group, q.layout.size, block.top);
    const auto keys = k[block.head / problem.sharing];
    const auto values = v[block.head / problem.sharing];
    constexpr float lowest = std::numeric_limits<float>::lowest() / 2;

    typename Worker::Held query, result;
    worker.load(query, q[block.head]);
    worker.clear(result);
    Numbers peak, sum{}, factor;
    worker.for_each_row([&](std::uint32_t i, std::uint32_t /*row*/) { peak[i] = lowest; });
    const std::uint32_t end = problem.range_of(Side::queries, block.top, rows).end;
    for (std::uint32_t first = 0; first < end; first += plain_step_rows) {
        Numbers shares[plain_step_rows];
        worker.dot(shares, query, {keys, first});
        worker.for_each_row([&](std::uint32_t i, std::uint32_t row) {
            float scores[plain_step_rows];
            float higher = peak[i];
            LW_UNROLL
            for (std::uint32_t j = 0; j < plain_step_rows; ++j) {
                scores[j] = problem.sees(row, first + j) ? shares[j][i] * problem.binary_scale() : lowest;
                higher = higher < scores[j] ? scores[j] : higher;
            }
            factor[i] = approximate_exp2(peak[i] - higher);
            peak[i] = higher;
            sum[i] *= factor[i];
            LW_UNROLL
            for (std::uint32_t j = 0; j < plain_step_rows; ++j)
                sum[i] += shares[j][i] = approximate_exp2(scores[j] - higher);
        });
        worker.add(result, factor, shares, {values, first});
    }
    worker.for_each_row([&](std::uint32_t i, std::uint32_t row) {
        factor[i] = end == 0 ? 0 : 1 / sum[i];
        if (log_sums.empty() || row >= problem.queries || !worker.speaks_for_rows()) return;
        log_sums[std::uint64_t{block.head} * problem.queries + row] =
            end == 0 ? 0 : peak[i] * std::numbers::ln2_v<float> + std::log(sum[i]);
    });
    worker.store(out[block.head], result, factor);
}

/// On each side, `scored` is q or k and `weighed` is dout or v. The queries' side leaves `dweighed` alone.
template <class Worker, Side Own>
void differentiate(Group<Worker::threads> group, Attention problem, Heads<const float> own_scored,
                   Heads<const float> own_weighed, Heads<const float> other_scored, Heads<const float> other_weighed,
                   Slice<const float> log_sums, Slice<const float> deltas, Heads<float> dscored,
                   Heads<float> dweighed) {
    using Numbers = Worker::Numbers;
    constexpr std::uint32_t step_rows = Worker::backward_step_rows;
    constexpr bool owns_keys = Own == Side::keys;
    const std::uint32_t rows = Worker::group_rows(dscored.layout.size);
    const HeadBlock block(problem, Own, rows, group.id());
    const Worker worker(group, dscored.layout.size, block.top);
    const RowRange range = problem.range_of(Own, block.top, rows);

    typename Worker::Held scored, weighed, scored_sums, weighed_sums;
    worker.load(scored, own_scored[block.head]);
    worker.load(weighed, own_weighed[block.head]);
    worker.clear(scored_sums);
    if constexpr (owns_keys) worker.clear(weighed_sums);
    Numbers one, scale;
    worker.for_each_row([&](std::uint32_t i, std::uint32_t /*row*/) { one[i] = 1, scale[i] = problem.scale; });
    for (std::uint32_t turn = 0; turn < (owns_keys ? problem.sharing : 1); ++turn) {
        const std::uint32_t head = owns_keys ? block.head * problem.sharing + turn : block.head / problem.sharing;
        const auto others_scored = other_scored[head];
        const auto others_weighed = other_weighed[head];
        const std::uint64_t above = std::uint64_t{owns_keys ? head : block.head} * problem.queries;
        for (std::uint32_t first = range.first; first < range.end; first += step_rows) {
            Numbers shares[step_rows], slopes[step_rows];
            worker.dot(shares, scored, {others_scored, first});
            worker.dot(slopes, weighed, {others_weighed, first});
            tile::detail::repeat<step_rows>([&](std::uint32_t j) {
                worker.for_each_row([&](std::uint32_t i, std::uint32_t row) {
                    const std::uint32_t query = owns_keys ? first + j : row;
                    const std::uint64_t index = above + std::min(query, problem.queries - 1);
                    const float share = approximate_exp2(shares[j][i] * problem.binary_scale() -
                                                         log_sums.unchecked()[index] * std::numbers::log2e_v<float>);
                    const bool counts = (query < problem.queries) & problem.sees(query, owns_keys ? row : first + j);
                    shares[j][i] = counts ? share : 0;
                    slopes[j][i] = shares[j][i] * (slopes[j][i] - deltas.unchecked()[index]);
                });
            });
            worker.add(scored_sums, one, slopes, {others_scored, first});
            if constexpr (owns_keys) worker.add(weighed_sums, one, shares, {others_weighed, first});
        }
    }
    worker.store(dscored[block.head], scored_sums, scale);
    if constexpr (owns_keys) worker.store(dweighed[block.head], weighed_sums, one);
}

/// `at` is a head, a row and a column of `to`. Columns that `from` lacks become zeros.
template <class From, class To>
void convert(Point<3> at, Heads<const From> from, Heads<To> to) {
    float value = 0;
    if (at[2] < from.layout.size) value = *from[at[0]].at(at[1], at[2]);
    *to[at[0]].at(at[1], at[2]) = value;
}

/// Gives the kernels their arrays, and brings their results back.
class Staging {
public:
    Staging(const Stream& stream, std::uint32_t size) : stream_(stream), size_(size) {}

    template <class T>
    [[nodiscard]] Result<HeadBuffer<float>> output(const HeadBuffer<T>& array) const {
        if constexpr (std::same_as<T, float>) {
            if (suits(array)) return array;
        }
        const HeadLayout& given = layout_of(array);
        const std::uint64_t head = std::uint64_t{given.rows} * size_;
        return HeadBuffer<float>(LW_TRY(stream_.alloc_for_overwrite<float>(given.count() * head)),
                                 {{given.batches, given.heads, given.rows, size_, given.heads * head, head, size_}});
    }
    template <class T>
    [[nodiscard]] Result<HeadBuffer<float>> input(const HeadBuffer<T>& array) const {
        HeadBuffer<float> staged = LW_TRY(output(array));
        if (!suits(array)) LW_TRY(copy(array, staged));
        return staged;
    }
    template <class T>
    [[nodiscard]] Result<void> finish(const HeadBuffer<float>& staged, const HeadBuffer<T>& array) const {
        return suits(array) ? Result<void>{} : copy(staged, array);
    }

private:
    template <class T>
    [[nodiscard]] bool suits(const HeadBuffer<T>& array) const {
        return std::same_as<T, float> && layout_of(array).size == size_ && has_aligned_rows(array);
    }
    template <class From, class To>
    [[nodiscard]] Result<void> copy(const HeadBuffer<From>& from, const HeadBuffer<To>& to) const {
        const HeadLayout& layout = layout_of(to);
        return stream_.launch(Extent{layout.count(), layout.rows, layout.size}, kernel<convert<From, To>>, from, to);
    }

    const Stream& stream_;
    std::uint32_t size_;
};

/// Calls `run.operator()<Worker>(padded size)`.
template <class Run>
Result<void> with_worker(const DeviceInfo& device, std::uint32_t size, Run run) {
    if (device.kind == DeviceKind::cpu) return run.template operator()<VectorWorker>(VectorWorker::padded(size));
    if (size > device.subgroup_size * plain_lane_size) {
        return failure(ErrorKind::unsupported, "attention: a head's size is {}, and the subgroups of {} allow {}", size,
                       device.name, device.subgroup_size * plain_lane_size);
    }
    return run.template operator()<LaneWorker>(LaneWorker::padded(size));
}

}  // namespace

template <class T>
Result<void> attend_plainly(const Stream& stream, const DeviceInfo& device, const Attention& problem,
                            const ForwardArrays<T>& arrays) {
    return with_worker(device, layout_of(arrays.q).size, [&]<class Worker>(std::uint32_t size) -> Result<void> {
        const Staging staging(stream, size);
        const HeadBuffer<float> out = LW_TRY(staging.output(arrays.out));
        LW_TRY(stream.launch(Groups<Worker::threads>{blocks_of(out, Worker::group_rows(size))}, kernel<attend<Worker>>,
                             problem, LW_TRY(staging.input(arrays.q)), LW_TRY(staging.input(arrays.k)),
                             LW_TRY(staging.input(arrays.v)), out, arrays.log_sums));
        return staging.finish(out, arrays.out);
    });
}

template <class T>
Result<void> differentiate_plainly(const Stream& stream, const DeviceInfo& device, const Attention& problem,
                                   const BackwardArrays<T>& arrays) {
    return with_worker(device, layout_of(arrays.q).size, [&]<class Worker>(std::uint32_t size) -> Result<void> {
        const Staging staging(stream, size);
        const HeadBuffer<float> q = LW_TRY(staging.input(arrays.q));
        const HeadBuffer<float> k = LW_TRY(staging.input(arrays.k));
        const HeadBuffer<float> v = LW_TRY(staging.input(arrays.v));
        const HeadBuffer<float> dout = LW_TRY(staging.input(arrays.dout));
        const HeadBuffer<float> dq = LW_TRY(staging.output(arrays.dq));
        const HeadBuffer<float> dk = LW_TRY(staging.output(arrays.dk));
        const HeadBuffer<float> dv = LW_TRY(staging.output(arrays.dv));
        LW_TRY(stream.launch(Groups<Worker::threads>{blocks_of(q, Worker::group_rows(size))},
                             kernel<differentiate<Worker, Side::queries>>, problem, q, dout, k, v, arrays.log_sums,
                             arrays.deltas, dq, dv));
        LW_TRY(stream.launch(Groups<Worker::threads>{blocks_of(k, Worker::group_rows(size))},
                             kernel<differentiate<Worker, Side::keys>>, problem, k, v, q, dout, arrays.log_sums,
                             arrays.deltas, dk, dv));
        LW_TRY(staging.finish(dq, arrays.dq));
        LW_TRY(staging.finish(dk, arrays.dk));
        return staging.finish(dv, arrays.dv);
    });
}

#define LW_INSTANTIATE(T)                                   \
    template decltype(attend_plainly<T>) attend_plainly<T>; \
    template decltype(differentiate_plainly<T>) differentiate_plainly<T>;
LW_FOR_NETWORK_FLOATS(LW_INSTANTIATE)

}  // namespace lanewise::algo::detail
