#include <lanewise/algo/norm.hpp>

#include "algo/network/column_sums.hpp"
#include "algo/network/operands.hpp"
#include "algo/network/rows.hpp"

#include <cmath>

namespace lanewise::algo {
namespace {

using namespace detail;

struct Norm {
    bool is_centred;
    float epsilon;
};

/// Sums over d = x - centre, and for the backward pass over g = dy * weight. The centre is the mean as nearly as a
/// float finds it; `d` sums to what that missed, so a large mean costs no accuracy.
struct Moments {
    float count = 0;
    float centre = 0;
    float d = 0;
    float dd = 0;
    float g = 0;
    float gd = 0;

    [[nodiscard]] Moments about(float other) const {
        const float shift = centre - other;
        return {count, other, d + count * shift, dd + shift * (2 * d + count * shift), g, gd + shift * g};
    }

    friend Moments merged(Moments a, Moments b) {
        const float centre = a.centre + (b.centre - a.centre) * (b.count / std::fmax(a.count + b.count, 1.F));
        a = a.about(centre);
        b = b.about(centre);
        return {a.count + b.count, centre, a.d + b.d, a.dd + b.dd, a.g + b.g, a.gd + b.gd};
    }
};

/// Takes a row's elements to a mean of 0 and a variance of 1, or to a mean square of 1.
struct Standardiser {
    Standardiser(Norm norm, const Moments& moments)
        : share(1 / moments.count), centre(moments.centre), rest(norm.is_centred ? moments.d * share : 0) {
        const float variance = moments.dd * share - rest * rest;
        scale = 1 / std::sqrt((variance < 0 ? 0 : variance) + norm.epsilon);
    }
    float operator()(float x) const { return (x - centre - rest) * scale; }

    float share;
    float centre;
    float rest;
    float scale;
};

template <class Worker, class Held>
float centre_of(const Worker& worker, Norm norm, const Held& x) {
    return norm.is_centred ? worker.sums([&](auto i) { return x[i]; })[0] / worker.count() : 0;
}

template <class Worker, class T = Worker::Element>
void forward_rows(Group<Worker::threads> group, RowPlan plan, Slice<Moments> summaries, Norm norm, Rows<const T> xs,
                  Slice<const T> weights, Slice<const T> biases, Rows<T> ys) {
    Worker worker(group, plan);
    worker.for_each_row([&](std::uint32_t row) {
        const auto x = worker.load(xs[row]);
        const Moments moments = worker.summary(summaries, [&] {
            const float centre = centre_of(worker, norm, x);
            const auto d = [&](auto i) { return x[i] - centre; };
            const auto sums = worker.sums(d, [&](auto i) { return d(i) * d(i); });
            return Moments{worker.count(), centre, sums[0], sums[1]};
        });
        const Standardiser standard(norm, moments);
        worker.store(
            ys[row], [&](auto i, float weight, float bias) { return standard(x[i]) * weight + bias; },
            PerColumn<T>{weights, 1}, PerColumn<T>{biases, 0});
    });
}

/// `dweights` and `dbiases` each have a row for each slot, or are empty.
template <class Worker, class T = Worker::Element>
void backward_rows(Group<Worker::threads> group, RowPlan plan, Slice<Moments> summaries, Norm norm, Rows<const T> xs,
                   Slice<const T> weights, Rows<const T> dys, Rows<T> dxs, Slice<float> dweights,
                   Slice<float> dbiases) {
    Worker worker(group, plan);
    auto dweight = worker.start(dweights);
    auto dbias = worker.start(dbiases);
    worker.for_each_row([&](std::uint32_t row) {
        const auto x = worker.load(xs[row]);
        const auto dy = worker.load(dys[row]);
        const auto weight = worker.load(PerColumn<T>{weights, 1});
        const auto g = [&](auto i) { return dy[i] * weight[i]; };
        const Moments moments = worker.summary(summaries, [&] {
            const float centre = centre_of(worker, norm, x);
            const auto d = [&](auto i) { return x[i] - centre; };
            const auto sums =
                worker.sums(d, [&](auto i) { return d(i) * d(i); }, g, [&](auto i) { return g(i) * d(i); });
            return Moments{worker.count(), centre, sums[0], sums[1], sums[2], sums[3]};
        });
        const Standardiser standard(norm, moments);
        if (!dweights.empty()) worker.for_each([&](auto i) { dweight[i] += dy[i] * standard(x[i]); });
        if (!dbiases.empty()) worker.for_each([&](auto i) { dbias[i] += dy[i]; });

        const float mean = norm.is_centred ? moments.g * standard.share : 0;
        const float slope = (moments.gd - standard.rest * moments.g) * standard.scale * standard.share;
        // A lone element is its own mean, which a fused `g - mean` would miss by a rounding that the scale magnifies.
        const float gain = norm.is_centred && moments.count == 1 ? 0 : standard.scale;
        worker.store(dxs[row], [&](auto i) { return (g(i) - mean - standard(x[i]) * slope) * gain; });
    });
    worker.finish(dweights, dweight);
    worker.finish(dbiases, dbias);
}

Result<void> check_epsilon(std::string_view operation, Norm norm) {
    if (norm.epsilon >= 0) return {};
    return bad_argument(operation, "epsilon must be zero or more");
}

template <class T>
Result<void> forward(const Stream& stream, std::string_view operation, Norm norm, const ShapedBuffer<T, 2>& x,
                     const BufferSlice<T>& weight, const BufferSlice<T>& bias, const ShapedBuffer<T, 2>& y) {
    const Operands vectors = {{"weight", weight}, {"bias", bias}};
    LW_TRY(check_epsilon(operation, norm));
    LW_TRY(check_like(operation, {"y", y}, {{"x", x}}));
    LW_TRY(check_per_column(operation, {"x", x}, vectors));
    LW_TRY(check_outputs(operation, {{"y", y}}, vectors));
    if (x.extent().count() == 0) return {};

    const BufferSlice<T> weights = LW_TRY(or_none(weight, x.elements()));
    const BufferSlice<T> biases = LW_TRY(or_none(bias, x.elements()));
    const auto run = [&]<class Worker>(std::type_identity<Worker>, const RowPlan& plan) {
        return launch_rows<Worker, Moments, forward_rows<Worker>>(stream, plan, norm, rows_of(x), weights, biases,
                                                                  rows_of(y));
    };
    const bool is_aligned =
        has_aligned_rows(x) && has_aligned_rows(weight) && has_aligned_rows(bias) && has_aligned_rows(y);
    return with_worker<T, forward_tuning>(stream, x.extent(), is_aligned, RowSharing::spread, run);
}

template <class T>
Result<void> backward(const Stream& stream, std::string_view operation, Norm norm, const ShapedBuffer<T, 2>& x,
                      const BufferSlice<T>& weight, const ShapedBuffer<T, 2>& dy, const ShapedBuffer<T, 2>& dx,
                      const BufferSlice<T>& dweight, const BufferSlice<T>& dbias) {
    LW_TRY(check_epsilon(operation, norm));
    LW_TRY(check_like(operation, {"dx", dx}, {{"x", x}, {"dy", dy}}));
    LW_TRY(check_per_column(operation, {"x", x}, {{"weight", weight}, {"dweight", dweight}, {"dbias", dbias}}));
    LW_TRY(check_outputs(operation, {{"dx", dx}}, {{"weight", weight}}));
    LW_TRY(check_outputs(operation, {{"dweight", dweight}, {"dbias", dbias}},
                         {{"x", x}, {"weight", weight}, {"dy", dy}, {"dx", dx}}));

    BufferSlice<float> dweights;
    BufferSlice<float> dbiases;
    const auto allocate = [&](std::size_t slots) -> Result<void> {
        const std::size_t split = slots * dweight.size();
        const Buffer<float> both = LW_TRY(stream.alloc_for_overwrite<float>(split + slots * dbias.size()));
        dweights = LW_TRY(both.slice(0, split));
        dbiases = LW_TRY(both.slice(split, both.size() - split));
        return {};
    };
    const auto run = [&]<class Worker>(std::type_identity<Worker>, const RowPlan& plan) -> Result<void> {
        LW_TRY(allocate(plan.slots));
        return launch_rows<Worker, Moments, backward_rows<Worker>>(stream, plan, norm, rows_of(x),
                                                                   LW_TRY(or_none(weight, x.elements())), rows_of(dy),
                                                                   rows_of(dx), dweights, dbiases);
    };
    const bool is_aligned =
        has_aligned_rows(x) && has_aligned_rows(weight) && has_aligned_rows(dy) && has_aligned_rows(dx);
    LW_TRY(x.extent().count() == 0
               ? allocate(0)
               : with_worker<T, norm_backward_tuning>(stream, x.extent(), is_aligned, RowSharing::resident, run));
    LW_TRY(sum_columns(stream, dweights, dweight));
    return sum_columns(stream, dbiases, dbias);
}

}  // namespace

template <NetworkFloat T>
Result<void> layer_norm(const Stream& stream, const ShapedBuffer<T, 2>& x, const BufferSlice<T>& weight,
                        const BufferSlice<T>& bias, const ShapedBuffer<T, 2>& y, NormOptions options) {
    return forward(stream, "layer_norm", {true, options.epsilon}, x, weight, bias, y);
}

template <NetworkFloat T>
Result<void> rms_norm(const Stream& stream, const ShapedBuffer<T, 2>& x, const BufferSlice<T>& weight,
                      const ShapedBuffer<T, 2>& y, NormOptions options) {
    return forward(stream, "rms_norm", {false, options.epsilon}, x, weight, {}, y);
}

template <NetworkFloat T>
Result<void> layer_norm_backward(const Stream& stream, const ShapedBuffer<T, 2>& x, const BufferSlice<T>& weight,
                                 const ShapedBuffer<T, 2>& dy, const ShapedBuffer<T, 2>& dx,
                                 const BufferSlice<T>& dweight, const BufferSlice<T>& dbias, NormOptions options) {
    return backward(stream, "layer_norm_backward", {true, options.epsilon}, x, weight, dy, dx, dweight, dbias);
}

template <NetworkFloat T>
Result<void> rms_norm_backward(const Stream& stream, const ShapedBuffer<T, 2>& x, const BufferSlice<T>& weight,
                               const ShapedBuffer<T, 2>& dy, const ShapedBuffer<T, 2>& dx,
                               const BufferSlice<T>& dweight, NormOptions options) {
    return backward(stream, "rms_norm_backward", {false, options.epsilon}, x, weight, dy, dx, dweight, {});
}

#define LW_INSTANTIATE(T)                                             \
    template decltype(layer_norm<T>) layer_norm<T>;                   \
    template decltype(rms_norm<T>) rms_norm<T>;                       \
    template decltype(layer_norm_backward<T>) layer_norm_backward<T>; \
    template decltype(rms_norm_backward<T>) rms_norm_backward<T>;
LW_FOR_NETWORK_FLOATS(LW_INSTANTIATE)

}  // namespace lanewise::algo
