#pragma once
// Pooling of images: `Extent{batch, height, width, channels}`, with no gaps. An output overlaps no input.

#include <lanewise/algo/network_float.hpp>
#include <lanewise/extent.hpp>
#include <lanewise/result.hpp>
#include <lanewise/shaped_buffer.hpp>
#include <lanewise/stream.hpp>

namespace lanewise::algo {

/// Each pair is a height and a width. The names and the defaults are PyTorch's.
struct PoolOptions {
    Extent<2> window = {2, 2};
    Extent<2> stride = window;
    Extent<2> padding = {0, 0};     ///< On each side, and less than the window.
    bool ceil_mode = false;         ///< Keeps a last window that overhangs the padding, if it starts before it.
    bool count_include_pad = true;  ///< An average takes the padding for zeros, rather than leave it out.
};

/// The extent of the result for an input of extent `x`.
[[nodiscard]] Result<Extent<4>> pooled_extent(Extent<4> x, const PoolOptions& options);

/// A NaN is larger than any number.
template <NetworkFloat T>
[[nodiscard]] Result<void> max_pool(const Stream& stream, const ShapedBuffer<T, 4>& x, const ShapedBuffer<T, 4>& y,
                                    const PoolOptions& options = {});
template <NetworkFloat T>
[[nodiscard]] Result<void> average_pool(const Stream& stream, const ShapedBuffer<T, 4>& x, const ShapedBuffer<T, 4>& y,
                                        const PoolOptions& options = {});

/// Each window's gradient goes to the first of its largest elements.
template <NetworkFloat T>
[[nodiscard]] Result<void> max_pool_backward(const Stream& stream, const ShapedBuffer<T, 4>& x,
                                             const ShapedBuffer<T, 4>& dy, const ShapedBuffer<T, 4>& dx,
                                             const PoolOptions& options = {});
template <NetworkFloat T>
[[nodiscard]] Result<void> average_pool_backward(const Stream& stream, const ShapedBuffer<T, 4>& dy,
                                                 const ShapedBuffer<T, 4>& dx, const PoolOptions& options = {});

}  // namespace lanewise::algo
