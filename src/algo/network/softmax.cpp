#include <lanewise/algo/softmax.hpp>
#include <lanewise/detail/algo/approximate.hpp>

#include "algo/network/operands.hpp"
#include "algo/network/rows.hpp"

#include <cmath>

namespace lanewise::algo {
namespace {

using namespace detail;

enum class Form : std::uint8_t { plain, logarithm };

/// The sum of exp(x - peak). The peak is finite, so that a part in which all is masked sums to zero and not to NaN.
struct Exponentials {
    float peak = std::numeric_limits<float>::lowest();
    float sum = 0;

    friend Exponentials merged(Exponentials a, Exponentials b) {
        const float peak = std::fmax(a.peak, b.peak);
        return {peak, a.sum * approximate_exp(a.peak - peak) + b.sum * approximate_exp(b.peak - peak)};
    }
};

struct Total {
    float sum = 0;

    friend Total merged(Total a, Total b) { return {a.sum + b.sum}; }
};

template <class Worker, class T = Worker::Element>
void forward_rows(Group<Worker::threads> group, RowPlan plan, Slice<Exponentials> summaries, Form form,
                  Rows<const T> xs, Rows<T> ys) {
    Worker worker(group, plan);
    worker.for_each_row([&](std::uint32_t row) {
        const auto x = worker.load(xs[row]);
        const Exponentials all = worker.summary(summaries, [&] {
            const float peak = worker.max([&](auto i) { return x[i]; });
            const auto [sum] = worker.sums([&](auto i) { return approximate_exp(x[i] - peak); });
            return Exponentials{peak, sum};
        });
        if (form == Form::logarithm) {
            const float offset = std::log(all.sum);
            worker.store(ys[row], [&](auto i) { return x[i] - all.peak - offset; });
        } else {
            const float scale = approximate_reciprocal(all.sum);
            worker.store(ys[row], [&](auto i) { return approximate_exp(x[i] - all.peak) * scale; });
        }
    });
}

template <class Worker, class T = Worker::Element>
void backward_rows(Group<Worker::threads> group, RowPlan plan, Slice<Total> summaries, Form form, Rows<const T> ys,
                   Rows<const T> dys, Rows<T> dxs) {
    Worker worker(group, plan);
    worker.for_each_row([&](std::uint32_t row) {
        const auto y = worker.load(ys[row]);
        const auto dy = worker.load(dys[row]);
        const Total all = worker.summary(summaries, [&] {
            const auto [sum] = worker.sums([&](auto i) { return dy[i] * (form == Form::logarithm ? 1 : y[i]); });
            return Total{sum};
        });
        if (form == Form::logarithm) {
            worker.store(dxs[row], [&](auto i) { return dy[i] - approximate_exp(y[i]) * all.sum; });
        } else {
            worker.store(dxs[row], [&](auto i) { return y[i] * (dy[i] - all.sum); });
        }
    });
}

template <class T>
Result<void> forward(const Stream& stream, std::string_view operation, Form form, const ShapedBuffer<T, 2>& x,
                     const ShapedBuffer<T, 2>& y) {
    LW_TRY(check_like(operation, {"y", y}, {{"x", x}}));
    if (x.extent().count() == 0) return {};
    const auto run = [&]<class Worker>(std::type_identity<Worker>, const RowPlan& plan) {
        return launch_rows<Worker, Exponentials, forward_rows<Worker>>(stream, plan, form, rows_of(x), rows_of(y));
    };
    const bool is_aligned = has_aligned_rows(x) && has_aligned_rows(y);
    return with_worker<T, forward_tuning>(stream, x.extent(), is_aligned, RowSharing::spread, run);
}

template <class T>
Result<void> backward(const Stream& stream, std::string_view operation, Form form, const ShapedBuffer<T, 2>& y,
                      const ShapedBuffer<T, 2>& dy, const ShapedBuffer<T, 2>& dx) {
    LW_TRY(check_like(operation, {"dx", dx}, {{"y", y}, {"dy", dy}}));
    if (y.extent().count() == 0) return {};
    const auto run = [&]<class Worker>(std::type_identity<Worker>, const RowPlan& plan) {
        return launch_rows<Worker, Total, backward_rows<Worker>>(stream, plan, form, rows_of(y), rows_of(dy),
                                                                 rows_of(dx));
    };
    const bool is_aligned = has_aligned_rows(y) && has_aligned_rows(dy) && has_aligned_rows(dx);
    return with_worker<T, softmax_backward_tuning>(stream, y.extent(), is_aligned, RowSharing::spread, run);
}

}  // namespace

template <NetworkFloat T>
Result<void> softmax(const Stream& stream, const ShapedBuffer<T, 2>& x, const ShapedBuffer<T, 2>& y) {
    return forward(stream, "softmax", Form::plain, x, y);
}

template <NetworkFloat T>
Result<void> log_softmax(const Stream& stream, const ShapedBuffer<T, 2>& x, const ShapedBuffer<T, 2>& y) {
    return forward(stream, "log_softmax", Form::logarithm, x, y);
}

template <NetworkFloat T>
Result<void> softmax_backward(const Stream& stream, const ShapedBuffer<T, 2>& y, const ShapedBuffer<T, 2>& dy,
                              const ShapedBuffer<T, 2>& dx) {
    return backward(stream, "softmax_backward", Form::plain, y, dy, dx);
}

template <NetworkFloat T>
Result<void> log_softmax_backward(const Stream& stream, const ShapedBuffer<T, 2>& y, const ShapedBuffer<T, 2>& dy,
                                  const ShapedBuffer<T, 2>& dx) {
    return backward(stream, "log_softmax_backward", Form::logarithm, y, dy, dx);
}

#define LW_INSTANTIATE(T)                                       \
    template decltype(softmax<T>) softmax<T>;                   \
    template decltype(log_softmax<T>) log_softmax<T>;           \
    template decltype(softmax_backward<T>) softmax_backward<T>; \
    template decltype(log_softmax_backward<T>) log_softmax_backward<T>;
LW_FOR_NETWORK_FLOATS(LW_INSTANTIATE)

}  // namespace lanewise::algo
