#pragma once
// Dense products with a vector, of `float`, `half` or `bfloat16`. Arithmetic is in `float`, and rounds to the output's
// type once.

#include <lanewise/algo/matrix.hpp>
#include <lanewise/algo/network_float.hpp>
#include <lanewise/algo/scaling.hpp>
#include <lanewise/buffer.hpp>
#include <lanewise/numeric.hpp>
#include <lanewise/result.hpp>
#include <lanewise/stream.hpp>

namespace lanewise::algo {

/// y = alpha a x + beta y. For a batch of matrices, `x` and `y` hold a vector for each, one after another.
template <NetworkFloat T>
[[nodiscard]] Result<void> gemv(const Stream& stream, const Matrix<T>& a, const BufferSlice<T>& x,
                                const BufferSlice<T>& y, Scaling scaling = {});

/// The sum of `x[i] * y[i]`, in the one element of `out`.
template <NetworkFloat T>
[[nodiscard]] Result<void> dot(const Stream& stream, const BufferSlice<T>& x, const BufferSlice<T>& y,
                               const BufferSlice<float>& out);

/// y = alpha x + y. They may be the very same range.
template <NetworkFloat T>
[[nodiscard]] Result<void> axpy(const Stream& stream, float alpha, const BufferSlice<T>& x, const BufferSlice<T>& y);

}  // namespace lanewise::algo
