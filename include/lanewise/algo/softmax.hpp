#pragma once
// Softmax over each row of a matrix. An output may be the very same range as an input.

#include <lanewise/algo/network_float.hpp>
#include <lanewise/result.hpp>
#include <lanewise/shaped_buffer.hpp>
#include <lanewise/stream.hpp>

namespace lanewise::algo {

/// y = exp(x) / sum(exp(x)). Minus infinity masks an element; as in PyTorch, a row with no other gives NaNs.
template <NetworkFloat T>
[[nodiscard]] Result<void> softmax(const Stream& stream, const ShapedBuffer<T, 2>& x, const ShapedBuffer<T, 2>& y);

/// y = x - log(sum(exp(x))).
template <NetworkFloat T>
[[nodiscard]] Result<void> log_softmax(const Stream& stream, const ShapedBuffer<T, 2>& x, const ShapedBuffer<T, 2>& y);

/// The gradient of x, from the forward call's result `y` and its gradient.
template <NetworkFloat T>
[[nodiscard]] Result<void> softmax_backward(const Stream& stream, const ShapedBuffer<T, 2>& y,
                                            const ShapedBuffer<T, 2>& dy, const ShapedBuffer<T, 2>& dx);
template <NetworkFloat T>
[[nodiscard]] Result<void> log_softmax_backward(const Stream& stream, const ShapedBuffer<T, 2>& y,
                                                const ShapedBuffer<T, 2>& dy, const ShapedBuffer<T, 2>& dx);

}  // namespace lanewise::algo
