#include "nn/kernels/reduce.hpp"
#include "nn/operations/building.hpp"

namespace lanewise::nn {

using namespace detail;

namespace {

/// Over the axes from `first` up to `end`, which stay with a size of 1.
Tensor reduce(const char* name, Reduce how, const Tensor& x, std::size_t first, std::size_t end) {
    const Shape from = x.shape();
    Shape shape = from;
    std::fill(shape.begin() + first, shape.begin() + end, 1);
    const Folding folding{count_of({from.begin(), from.begin() + first}),
                          count_of({from.begin() + first, from.begin() + end}),
                          count_of({from.begin() + end, from.end()})};
    const auto run = [=](const Stream& stream, Arrays in, Arrays out) {
        return run_reduce(stream, how, folding, in[0], out[0]);
    };
    const auto gradient = [=](const Backward& use) {
        const Tensor& dy = use.gradients[0];
        if (how != Reduce::max)
            return std::vector{broadcast(how == Reduce::mean ? dy / static_cast<float>(folding.length) : dy, from)};
        const Tensor hits = chain("equal", {use.inputs[0], use.outputs[0]}, {{Function::equal, true}});
        return std::vector{hits * (dy / reduce("sum", Reduce::sum, hits, first, end))};
    };
    return call({name, run, gradient}, {CallTraits::Precision::reads}, {x}, {{shape}}).front();
}

Tensor reduce_all(const char* name, Reduce how, const Tensor& x) {
    return reshape(reduce(name, how, x, 0, x.shape().size()), {});
}

Tensor reduce_axis(const char* name, Reduce how, const Tensor& x, int axis, bool keeps_axis) {
    LW_TRY(check_tensors(name, {x}));
    const std::size_t along = LW_TRY(axis_of(name, x.shape(), axis));
    const Tensor kept = reduce(name, how, x, along, along + 1);
    Shape shape = x.shape();
    shape.erase(shape.begin() + along);
    return keeps_axis ? kept : reshape(kept, shape);
}

}  // namespace

Tensor detail::sum_to(const Tensor& gradient, const Shape& shape) {
    LW_TRY(gradient.status());
    const Shape from = gradient.shape();
    Shape padded = shape;
    padded.insert(padded.begin(), from.size() - shape.size(), 1);
    Tensor total = gradient;
    for (std::size_t first = 0; first < from.size(); ++first) {
        if (padded[first] == from[first]) continue;
        std::size_t end = first;
        while (end < from.size() && padded[end] == 1) ++end;
        total = reduce("sum", Reduce::sum, total, first, end);
        first = end;
    }
    return reshape(total, shape);
}

Tensor sum(const Tensor& x) { return reduce_all("sum", Reduce::sum, x); }
Tensor mean(const Tensor& x) { return reduce_all("mean", Reduce::mean, x); }
Tensor sum(const Tensor& x, int axis, bool keeps_axis) { return reduce_axis("sum", Reduce::sum, x, axis, keeps_axis); }
Tensor mean(const Tensor& x, int axis, bool keeps_axis) {
    return reduce_axis("mean", Reduce::mean, x, axis, keeps_axis);
}
Tensor max(const Tensor& x, int axis, bool keeps_axis) { return reduce_axis("max", Reduce::max, x, axis, keeps_axis); }

Tensor mean_squared_error(const Tensor& found, const Tensor& wanted) {
    LW_TRY(check_tensors("mean_squared_error", {found, wanted}));
    if (found.shape() != wanted.shape()) {
        return mismatch("mean_squared_error", "found", found.shape(), "wanted", wanted.shape(), "they must be alike");
    }
    const Tensor difference = found - wanted;
    return mean(difference * difference);
}

Tensor cross_entropy(const Tensor& logits, const Tensor& labels) {
    constexpr const char* name = "cross_entropy";
    LW_TRY(check_rank(name, {logits}, 1, max_rank));
    LW_TRY(check_tensors(name, {logits, labels}));
    Shape rows = logits.shape();
    const auto classes = static_cast<float>(rows.back());
    rows.pop_back();
    if (labels.shape() != rows || is_float(labels.type()) || classes >= 0x1p24F) {
        return mismatch(name, "logits", logits.shape(), "labels", labels.shape(),
                        "each row must have one integer label, and fewer than 2^24 classes");
    }
    rows.push_back(1);
    const auto run = [](const Stream& stream, Arrays in, Arrays out) {
        return run_cross_entropy(stream, in[0], in[1], out[0], out[1]);
    };
    const auto gradient = [classes](const Backward& use) {
        const std::vector<Link> links{{Function::subtract, true},
                                      {Function::exp},
                                      {Function::minus_label, true, classes},
                                      {Function::multiply, true}};
        return std::vector{
            chain("cross_entropy_slope", {use.inputs[0], use.outputs[1], use.inputs[1], use.gradients[0]}, links),
            Tensor()};
    };
    return mean(
        call({name, run, gradient}, {CallTraits::Precision::reads}, {logits, reshape(labels, rows)}, {{rows}, {rows}})
            .front());
}

}  // namespace lanewise::nn
