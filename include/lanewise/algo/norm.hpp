#pragma once
// Layer norm and RMS norm over each row of a matrix. `y` and `dx` may be the very same range as an input matrix.
// A weight, a bias or a gradient of theirs has an element for each column, or is `{}` to go without.

#include <lanewise/algo/network_float.hpp>
#include <lanewise/buffer.hpp>
#include <lanewise/result.hpp>
#include <lanewise/shaped_buffer.hpp>
#include <lanewise/stream.hpp>

namespace lanewise::algo {

struct NormOptions {
    float epsilon = 1e-5F;
};

/// y = (x - mean(x)) / sqrt(variance(x) + epsilon) * weight + bias. The variance divides by the number of columns.
template <NetworkFloat T>
[[nodiscard]] Result<void> layer_norm(const Stream& stream, const ShapedBuffer<T, 2>& x, const BufferSlice<T>& weight,
                                      const BufferSlice<T>& bias, const ShapedBuffer<T, 2>& y,
                                      NormOptions options = {});

/// y = x / sqrt(mean(x * x) + epsilon) * weight.
template <NetworkFloat T>
[[nodiscard]] Result<void> rms_norm(const Stream& stream, const ShapedBuffer<T, 2>& x, const BufferSlice<T>& weight,
                                    const ShapedBuffer<T, 2>& y, NormOptions options = {});

/// Overwrites the gradients. It finds each row's statistics again, so the forward call need keep nothing.
template <NetworkFloat T>
[[nodiscard]] Result<void> layer_norm_backward(const Stream& stream, const ShapedBuffer<T, 2>& x,
                                               const BufferSlice<T>& weight, const ShapedBuffer<T, 2>& dy,
                                               const ShapedBuffer<T, 2>& dx, const BufferSlice<T>& dweight,
                                               const BufferSlice<T>& dbias, NormOptions options = {});
template <NetworkFloat T>
[[nodiscard]] Result<void> rms_norm_backward(const Stream& stream, const ShapedBuffer<T, 2>& x,
                                             const BufferSlice<T>& weight, const ShapedBuffer<T, 2>& dy,
                                             const ShapedBuffer<T, 2>& dx, const BufferSlice<T>& dweight,
                                             NormOptions options = {});

}  // namespace lanewise::algo
