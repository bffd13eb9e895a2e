#include "nn/operations/building.hpp"

namespace lanewise::nn {
namespace {

using namespace detail;

Tensor multiply(const char* name, Product product, const Tensor& a, const Tensor& b, const Shape& shape) {
    const auto gradient = [product](const Backward& use) {
        const Tensor& dy = use.gradients[0];
        const Tensor& left = use.inputs[0];
        const Tensor& right = use.inputs[1];
        const auto [batches, rows, columns, inner, turns_a, turns_b] = product;
        return std::vector{
            turns_a ? multiply("matmul", {batches, inner, rows, columns, turns_b, true}, right, dy, left.shape())
                    : multiply("matmul", {batches, rows, inner, columns, false, !turns_b}, dy, right, left.shape()),
            turns_b ? multiply("matmul", {batches, columns, inner, rows, true, turns_a}, dy, left, right.shape())
                    : multiply("matmul", {batches, inner, columns, rows, !turns_a, false}, left, dy, right.shape())};
    };
    return add_node({Kind::product, {name, {}, gradient}, {{reading_of(shape, shape)}}, product}, {a, b}, {{shape}})
        .front();
}

/// `b` has two dimensions, so all of `a`'s rows are one matrix.
Tensor multiply_rows(const char* name, const Tensor& a, const Tensor& b, bool is_transposed) {
    Shape shape = a.shape();
    const auto inner = static_cast<std::uint32_t>(shape.back());
    const std::uint32_t rows = count_of(shape) / inner;
    shape.back() = b.shape()[is_transposed ? 0 : 1];
    LW_TRY(check_shape(name, shape));
    return multiply(name, {1, rows, static_cast<std::uint32_t>(shape.back()), inner, false, is_transposed}, a, b,
                    shape);
}

}  // namespace

Tensor matmul(const Tensor& a, const Tensor& b) {
    LW_TRY(check_rank("matmul", {a, b}, 2, max_rank));
    const Shape left = a.shape();
    const Shape right = b.shape();
    const std::int64_t rows = left.end()[-2], inner = left.back(), columns = right.back();
    if (inner != right.end()[-2])
        return mismatch("matmul", "a", left, "b", right, "a's columns must be as many as b's rows");
    if (right.size() == 2) return multiply_rows("matmul", a, b, false);

    const Result<Shape> batch = joint_shape("matmul", {left.begin(), left.end() - 2}, {right.begin(), right.end() - 2});
    if (!batch) return mismatch("matmul", "a", left, "b", right, "their batches do not broadcast");
    const auto batch_of = [&](std::int64_t height, std::int64_t width) {
        Shape shape = *batch;
        shape.insert(shape.end(), {height, width});
        return shape;
    };
    LW_TRY(check_shape("matmul", batch_of(rows, columns)));
    const auto narrow = [](std::int64_t size) { return static_cast<std::uint32_t>(size); };
    return multiply("matmul", {count_of(*batch), narrow(rows), narrow(columns), narrow(inner)},
                    broadcast(a, batch_of(rows, inner)), broadcast(b, batch_of(inner, columns)),
                    batch_of(rows, columns));
}

Tensor linear(const Tensor& x, const Tensor& weight, const Tensor& bias) {
    LW_TRY(check_rank("linear", {x, weight}, 1, max_rank));
    if (weight.shape().size() != 2 || weight.shape()[1] != x.shape().back()) {
        return mismatch("linear", "x", x.shape(), "weight", weight.shape(),
                        "weight must be a matrix whose rows are as long as x's");
    }
    Tensor product = multiply_rows("linear", x, weight, true);
    if (bias.empty()) return product;
    LW_TRY(check_floats("linear", {x, bias}));
    if (bias.shape() == Shape{weight.shape()[0]}) return product + bias;
    return mismatch("linear", "weight", weight.shape(), "bias", bias.shape(), "bias must have an element for each row");
}

}  // namespace lanewise::nn
