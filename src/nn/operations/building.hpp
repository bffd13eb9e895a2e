#pragma once
// What the operations are made from.

#include "nn/graph/state.hpp"

#include <lanewise/nn/operations.hpp>

namespace lanewise::nn::detail {

using GradientRule = decltype(Operation::gradient);
using Arrays = std::span<const Array>;

/// A chain over operands that broadcast.
Tensor chain(std::string name, const std::vector<Tensor>& operands, std::vector<Link> links,
             GradientRule gradient = {});

/// Sums a gradient over the dimensions along which `shape` was broadcast.
Tensor sum_to(const Tensor& gradient, const Shape& shape);

inline std::vector<Tensor> call(Operation operation, CallTraits traits, const std::vector<Tensor>& inputs,
                                const std::vector<Output>& outputs) {
    return add_node({.kind = Kind::call, .operation = std::move(operation), .traits = traits}, inputs, outputs);
}

/// Calls `use(T{})` for the array's type, which is `float` or `bfloat16`.
template <class Use>
Result<void> with_float_type(const Array& array, Use use) {
    return array.type == Type::bf16 ? use(bfloat16{}) : use(float{});
}

inline Extent<4> extent_of(const Shape& shape) { return {shape[0], shape[1], shape[2], shape[3]}; }
inline Shape shape_of(Extent<4> extent) { return {extent.values, extent.values + 4}; }

/// With `like` for its type alone.
template <class T>
Result<ShapedBuffer<T, 4>> four_dimensional(T /*like*/, const Array& array) {
    return shaped(LW_TRY(array.as<T>()), extent_of(array.shape));
}
template <class T>
Result<ShapedBuffer<T, 2>> rows_of(T /*like*/, const Array& array) {
    const BufferSlice<T> elements = LW_TRY(array.as<T>());
    return shaped(elements, Extent{elements.size() / array.shape.back(), array.shape.back()});
}

}  // namespace lanewise::nn::detail
