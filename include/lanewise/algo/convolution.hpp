#pragma once
// 2-D convolution as PyTorch defines it. Images are `Extent{batch, height, width, channels}`, and filters
// `Extent{outputs, height, width, channels}`, all with no gaps. An output overlaps no other argument. A bias, or its
// gradient, has an element for each filter, or is `{}` to go without.

#include <lanewise/algo/network_float.hpp>
#include <lanewise/buffer.hpp>
#include <lanewise/extent.hpp>
#include <lanewise/result.hpp>
#include <lanewise/shaped_buffer.hpp>
#include <lanewise/stream.hpp>

namespace lanewise::algo {

/// Each pair is a height and a width.
struct ConvolutionOptions {
    Extent<2> stride = {1, 1};
    Extent<2> padding = {0, 0};  ///< Zeros, on each side.
    Extent<2> dilation = {1, 1};
};

/// The extent of the result for images of extent `x`.
[[nodiscard]] Result<Extent<4>> convolved_extent(Extent<4> x, Extent<4> filters, const ConvolutionOptions& options);

template <NetworkFloat T>
[[nodiscard]] Result<void> convolve(const Stream& stream, const ShapedBuffer<T, 4>& x,
                                    const ShapedBuffer<T, 4>& filters, const BufferSlice<T>& bias,
                                    const ShapedBuffer<T, 4>& y, const ConvolutionOptions& options = {});

/// The gradient of `x`, which is also the transposed convolution of `dy`.
template <NetworkFloat T>
[[nodiscard]] Result<void> convolve_backward_input(const Stream& stream, const ShapedBuffer<T, 4>& filters,
                                                   const ShapedBuffer<T, 4>& dy, const ShapedBuffer<T, 4>& dx,
                                                   const ConvolutionOptions& options = {});

/// Overwrites the gradients of the filters and the bias.
template <NetworkFloat T>
[[nodiscard]] Result<void> convolve_backward_filters(const Stream& stream, const ShapedBuffer<T, 4>& x,
                                                     const ShapedBuffer<T, 4>& dy, const ShapedBuffer<T, 4>& dfilters,
                                                     const BufferSlice<T>& dbias,
                                                     const ConvolutionOptions& options = {});

}  // namespace lanewise::algo
