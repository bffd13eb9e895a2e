// Operations that only move elements. Each but `reshape` is a chain with no links, which its user can absorb.

#include "message/message.hpp"
#include "nn/kernels/rows.hpp"
#include "nn/operations/building.hpp"

#include <algorithm>
#include <numeric>

namespace lanewise::nn {
namespace {

using namespace detail;

template <class Rule>
Tensor view(const char* name, const Tensor& x, const Shape& shape, const Reading& reading, const Rule& rule) {
    const auto gradient = [rule](const Backward& use) { return std::vector<Tensor>{rule(use.gradients[0])}; };
    return add_node({Kind::chain, {name, {}, gradient}, {{reading}}}, {x}, {{shape, x.type()}}).front();
}

/// `x` amid zeros, from `first` along an axis of `shape`.
Tensor pad(const Tensor& x, const Shape& shape, std::size_t axis, std::int64_t first) {
    const auto run = [=](const Stream& stream, Arrays in, Arrays out) {
        return run_pad(stream, in[0], axis, first, out[0]);
    };
    return call({"pad", run}, {CallTraits::Precision::follows}, {x}, {{shape}}).front();
}

}  // namespace

Tensor reshape(const Tensor& x, Shape shape) {
    LW_TRY(check_tensors("reshape", {x}));
    const Shape asked = shape;
    const auto open = std::ranges::find(shape, -1);
    if (open != shape.end()) *open = 1;
    LW_TRY(check_shape("reshape", shape));
    if (open != shape.end()) *open = count_of(x.shape()) / count_of(shape);
    if (count_of(shape) != count_of(x.shape())) {
        return mismatch("reshape", "x", x.shape(), "the new shape", asked, "their elements must be as many");
    }
    if (shape == x.shape()) return x;
    const auto gradient = [](const Backward& use) {
        return std::vector{reshape(use.gradients[0], use.inputs[0].shape())};
    };
    return add_node({Kind::alias, {"reshape", {}, gradient}}, {x}, {{shape, x.type()}}).front();
}

Tensor detach(const Tensor& x) {
    const auto gradient = [](const Backward& /*use*/) { return std::vector<Tensor>(1); };
    return add_node({Kind::alias, {"detach", {}, gradient}}, {x}, {{x.shape(), x.type()}}).front();
}

Tensor permute(const Tensor& x, const std::vector<int>& order) {
    LW_TRY(check_tensors("permute", {x}));
    const Shape from = x.shape();
    const Reading whole = reading_of(from, from);
    const auto refuse = [&] {
        return mismatch("permute", "x", from, "the order", {order.begin(), order.end()}, "it must name each axis once");
    };
    if (order.size() != from.size()) return refuse();
    Shape shape;
    Reading reading;
    std::vector<int> inverse(order.size(), -1);
    for (const int named : order) {
        const std::size_t axis = LW_TRY(axis_of("permute", from, named));
        if (inverse[axis] != -1) return refuse();
        inverse[axis] = static_cast<int>(shape.size());
        reading.strides[shape.size()] = whole.strides[axis];
        shape.push_back(from[axis]);
    }
    return view("permute", x, shape, reading, [inverse](const Tensor& dy) { return permute(dy, inverse); });
}

Tensor transpose(const Tensor& x, int first, int second) {
    LW_TRY(check_tensors("transpose", {x}));
    std::vector<int> order(x.shape().size());
    std::iota(order.begin(), order.end(), 0);
    std::swap(order[LW_TRY(axis_of("transpose", x.shape(), first))],
              order[LW_TRY(axis_of("transpose", x.shape(), second))]);
    return permute(x, order);
}

Tensor slice(const Tensor& x, int axis, std::int64_t first, std::int64_t count) {
    LW_TRY(check_tensors("slice", {x}));
    const Shape from = x.shape();
    const std::size_t along = LW_TRY(axis_of("slice", from, axis));
    if (first < 0 || count < 1 || count > from[along] - first) {
        return failure(ErrorKind::invalid_argument, "slice: x is {}, whose axis {} has no {} elements from {}",
                       text_of(from), axis, count, first);
    }
    Shape shape = from;
    shape[along] = count;
    Reading reading = reading_of(from, from);
    reading.offset = static_cast<std::uint32_t>(first) * reading.strides[along];
    return view("slice", x, shape, reading, [=](const Tensor& dy) { return pad(dy, from, along, first); });
}

Tensor broadcast(const Tensor& x, const Shape& shape) {
    LW_TRY(check_tensors("broadcast", {x}));
    LW_TRY(check_shape("broadcast", shape));
    const Shape from = x.shape();
    if (from == shape) return x;
    if (joint_shape("broadcast", from, shape) != shape) {
        return mismatch("broadcast", "x", from, "the new shape", shape, "only a size of 1 can grow");
    }
    return view("broadcast", x, shape, reading_of(from, shape), [from](const Tensor& dy) { return sum_to(dy, from); });
}

}  // namespace lanewise::nn
