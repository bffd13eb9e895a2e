#pragma once
// Reductions, to `f32`, in an order that depends on the shape and the device alone.

#include <lanewise/nn/array.hpp>
#include <lanewise/stream.hpp>

#include <cstdint>

namespace lanewise::nn::detail {

enum class Reduce : std::uint8_t { sum, mean, max };

/// An array as three dimensions, of which the middle one is reduced.
struct Folding {
    std::uint32_t outer;
    std::uint32_t length;
    std::uint32_t inner;
};

Result<void> run_reduce(const Stream& stream, Reduce how, Folding folding, const Array& x, const Array& result);

/// Each row's loss, and the logarithm of its softmax's divisor. A bad label is a fault, and its loss a NaN.
Result<void> run_cross_entropy(const Stream& stream, const Array& logits, const Array& labels, const Array& losses,
                               const Array& log_sums);

}  // namespace lanewise::nn::detail
