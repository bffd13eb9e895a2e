#pragma once
// Kernels that move an array's rows, or turn them.

#include <lanewise/nn/array.hpp>
#include <lanewise/stream.hpp>

#include <cstdint>

namespace lanewise::nn::detail {

/// The rows of `table` that `indices` name.
Result<void> run_take(const Stream& stream, const Array& table, const Array& indices, const Array& rows);
/// The reverse: each row of `table` is the sum of those of `rows` that have its index, in their order.
Result<void> run_put(const Stream& stream, const Array& rows, const Array& indices, const Array& table);
/// Each row of `windows` is the elements of `sequence` from its start.
Result<void> run_windows(const Stream& stream, const Array& sequence, const Array& starts, const Array& windows);
/// Zeros, but for `x` from `first` along the axis.
Result<void> run_pad(const Stream& stream, const Array& x, std::size_t axis, std::int64_t first, const Array& result);
/// `direction` is 1, or -1 to turn back.
Result<void> run_rope(const Stream& stream, const Array& x, const Array& turns, float direction, const Array& result);

}  // namespace lanewise::nn::detail
