#include "nn/kernels/reduce.hpp"

#include "nn/kernels/access.hpp"

#include <lanewise/detail/algo/approximate.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace lanewise::nn::detail {
namespace {

constexpr std::uint32_t threads = 256;
/// A GPU's thread takes at least the first of these many steps along a sum, and any thread at most the second.
constexpr std::uint32_t fewest_steps = 4;
constexpr std::uint32_t most_steps = 128;
/// Threads side by side along the inner dimension, to fill a memory sector.
constexpr std::uint32_t least_across = 8;

/// One of the `ways` threads that share a result, of which a group has `threads / ways`.
struct Teammate {
    Teammate(Group<threads> group, std::uint32_t ways, bool are_neighbours)
        : way(are_neighbours ? group.local_id() % ways : group.local_id() / (threads / ways)),
          result(group.id() * (threads / ways) +
                 (are_neighbours ? group.local_id() / ways : group.local_id() % (threads / ways))),
          distance(are_neighbours ? 1 : threads / ways) {}

    /// The team's values combined, in way 0.
    template <class T, class Combine>
    [[nodiscard]] T gather(Group<threads> group, std::uint32_t ways, T value, Combine combine) const {
        const auto values = group.shared<T, threads>().unchecked();
        for (std::uint32_t half = ways / 2; half > 0; half /= 2) {
            if (way >= half && way < 2 * half) values[group.local_id()] = value;
            group.barrier();
            if (way < half) value = combine(value, values[group.local_id() + half * distance]);
        }
        return value;
    }

    std::uint32_t way;
    std::uint32_t result;
    std::uint32_t distance;
};

Result<std::uint32_t> ways_for(const Stream& stream, std::uint32_t steps, std::uint32_t most) {
    if (LW_TRY(stream.device()).info().kind == DeviceKind::cpu) return 1;
    return std::bit_ceil(std::min(divide_up(steps, fewest_steps), most));
}

struct Reduction {
    Folding folding;
    std::uint32_t ways;
    std::uint32_t parts;  ///< Of the length, each with a result of its own.
    float scale;
    Type type;
    bool is_max;
};

void reduce_parts(Group<threads> group, Reduction job, Bytes x, Slice<float> results) {
    const auto [outer, length, inner] = job.folding;
    const Teammate mate(group, job.ways, inner == 1);
    const auto combine = [&](float a, float b) { return !job.is_max ? a + b : b > a || std::isnan(b) ? b : a; };
    const std::uint32_t first = mate.result / inner % job.parts * job.ways * most_steps;
    const std::uint32_t start = (mate.result / inner / job.parts * length + first) * inner + mate.result % inner;
    const std::uint32_t count = mate.result < results.size() ? std::min(length - first, job.ways * most_steps) : 0;
    float total = job.is_max && count > 0 ? load<1>(x, job.type, start)[0] : 0;
    with_type(job.type, [&]<class T>(T /*kind*/) {
        LW_UNROLL_BY(4)
        for (std::uint32_t i = mate.way; i < count; i += job.ways)
            total = combine(total, load<1>(x, type_of<T>, start + i * inner)[0]);
    });
    total = mate.gather(group, job.ways, total, combine);
    if (mate.way == 0 && count > 0) results[mate.result] = total * job.scale;
}

Result<void> reduce(const Stream& stream, bool is_max, float scale, Folding folding, const Array& x,
                    const BufferSlice<float>& results) {
    const std::uint32_t across = folding.inner == 1 ? 1 : least_across;
    const std::uint32_t ways = LW_TRY(ways_for(stream, folding.length, threads / across));
    const std::uint32_t parts = divide_up(folding.length, ways * most_steps);
    BufferSlice<float> partial = results;
    if (parts > 1) partial = LW_TRY(stream.alloc_for_overwrite<float>(results.size() * parts));
    LW_TRY(stream.launch(Groups<threads>{divide_up(partial.size(), threads / ways)}, kernel<reduce_parts>,
                         Reduction{folding, ways, parts, parts > 1 ? 1 : scale, x.type, is_max}, x.bytes, partial));
    if (parts == 1) return {};
    return reduce(stream, is_max, scale, {folding.outer, parts, folding.inner},
                  {{}, Type::f32, LW_TRY(partial.as<std::byte>())}, results);
}

/// The sum of exp(x) is `sum * exp(peak)`.
struct Exponentials {
    float peak = std::numeric_limits<float>::lowest() / 2;
    float sum = 0;
};

struct Classes {
    std::uint32_t count;
    std::uint32_t ways;
    Type logits;
    Type labels;
};

template <std::uint32_t Width>
void cross_entropy_rows(Group<threads> group, Classes classes, Bytes logits, Bytes labels, Slice<float> losses,
                        Slice<float> log_sums) {
    using algo::detail::approximate_exp;
    const Teammate mate(group, classes.ways, true);
    const std::uint32_t row = mate.result;
    const std::uint32_t count = row < losses.size() ? classes.count : 0;
    Exponentials all;
    for (std::uint32_t first = mate.way * Width; first < count; first += classes.ways * Width) {
        const Floats<Width> values = load<Width>(logits, classes.logits, row * count + first);
        float peak = all.peak;
        LW_UNROLL
        for (const float value : values) peak = std::max(peak, value);
        all = {peak, all.sum * approximate_exp(all.peak - peak)};
        LW_UNROLL
        for (const float value : values) all.sum += approximate_exp(value - peak);
    }
    all = mate.gather(group, classes.ways, all, [](Exponentials a, Exponentials b) {
        const float peak = std::max(a.peak, b.peak);
        return Exponentials{peak, a.sum * approximate_exp(a.peak - peak) + b.sum * approximate_exp(b.peak - peak)};
    });
    if (mate.way != 0 || count == 0) return;
    const float label = load<1>(labels, classes.labels, row)[0];
    const bool is_known = label < static_cast<float>(count);
    lanewise::detail::lanewise_require(is_known, "a label of cross_entropy is not below the number of classes");
    const float logit =
        load<1>(logits, classes.logits, row * count + static_cast<std::uint32_t>(is_known ? label : 0))[0];
    log_sums[row] = all.peak + std::log(all.sum);
    losses[row] = is_known ? all.peak - logit + std::log(all.sum) : std::numeric_limits<float>::quiet_NaN();
}

}  // namespace

Result<void> run_reduce(const Stream& stream, Reduce how, Folding folding, const Array& x, const Array& result) {
    return reduce(stream, how == Reduce::max, how == Reduce::mean ? 1 / static_cast<float>(folding.length) : 1, folding,
                  x, LW_TRY(result.as()));
}

Result<void> run_cross_entropy(const Stream& stream, const Array& logits, const Array& labels, const Array& losses,
                               const Array& log_sums) {
    const auto count = static_cast<std::uint32_t>(logits.shape.back());
    return with_width(count, [&]<std::uint32_t Width>() -> Result<void> {
        const std::uint32_t ways = LW_TRY(ways_for(stream, count / Width, threads));
        return stream.launch(Groups<threads>{divide_up(count_of(losses.shape), threads / ways)},
                             kernel<cross_entropy_rows<Width>>, Classes{count, ways, logits.type, labels.type},
                             logits.bytes, labels.bytes, LW_TRY(losses.as()), LW_TRY(log_sums.as()));
    });
}

}  // namespace lanewise::nn::detail
