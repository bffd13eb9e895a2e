#include <lanewise/algo/pooling.hpp>
#include <lanewise/kernel.hpp>
#include <lanewise/vec.hpp>

#include "algo/network/operands.hpp"
#include "algo/network/pack.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace lanewise::algo {
namespace {

using namespace detail;

struct Span {
    std::uint32_t first;
    std::uint32_t end;
};

/// The windows along the height, or the width. No sum here reaches 2^32.
struct Axis {
    std::uint32_t inputs;
    std::uint32_t outputs;
    std::uint32_t window;
    std::uint32_t stride;
    std::uint32_t padding;

    [[nodiscard]] Span inputs_of(std::uint32_t output) const {
        const std::uint32_t start = output * stride;
        return {std::max(start, padding) - padding, std::min(start + window - padding, inputs)};
    }
    [[nodiscard]] Span outputs_of(std::uint32_t input) const {
        const std::uint32_t padded = input + padding;
        return {padded < window ? 0 : (padded - window) / stride + 1, std::min(padded / stride + 1, outputs)};
    }
    [[nodiscard]] float divisor(std::uint32_t output, bool counts_padding) const {
        const Span span = inputs_of(output);
        return static_cast<float>(counts_padding ? std::min(window, inputs + 2 * padding - output * stride)
                                                 : span.end - span.first);
    }
};

struct Pooling {
    Axis down;
    Axis across;
    bool counts_padding;
    bool is_average;
    std::uint32_t packs = 0;  ///< Of a pixel.

    [[nodiscard]] float share(std::uint32_t row, std::uint32_t column) const {
        return 1 / (down.divisor(row, counts_padding) * across.divisor(column, counts_padding));
    }
};

/// Calls `visit(row, column, index)` for one pack of each pixel of a rectangle, in images of `height` by `width`.
template <class Visit>
void for_each_pixel(Point<4> at, std::uint32_t packs, Extent<2> image, Span rows, Span columns, Visit visit) {
    const std::uint64_t first = at[0] * image[0] * image[1] * packs + at[3];
    LW_UNROLL_BY(1)
    for (std::uint32_t row = rows.first; row < rows.end; ++row) {
        LW_UNROLL_BY(1)
        for (std::uint32_t column = columns.first; column < columns.end; ++column) {
            visit(row, column, first + (row * static_cast<std::uint32_t>(image[1]) + column) * packs);
        }
    }
}

/// Writes `y`; or, if that is empty, the pixel in which each maximum lies.
template <class T, std::uint32_t Width>
void pool(Point<4> at, Pooling pooling, Slice<const Pack<T, Width>> x, Slice<Pack<T, Width>> y,
          Slice<Vec<std::uint32_t, Width>> winners) {
    const Span rows = pooling.down.inputs_of(at[1]);
    const Span columns = pooling.across.inputs_of(at[2]);
    float results[Width];
    Vec<std::uint32_t, Width> pixels;
    LW_UNROLL
    for (std::uint32_t i = 0; i < Width; ++i) {
        results[i] = pooling.is_average ? 0 : std::numeric_limits<float>::lowest();
        pixels[i] = 0;
    }
    const auto scan = [&](auto take) {
        for_each_pixel(at, pooling.packs, {pooling.down.inputs, pooling.across.inputs}, rows, columns,
                       [&](std::uint32_t row, std::uint32_t column, std::uint64_t index) {
                           const Pack<T, Width> values = x.unchecked()[index];
                           const bool is_first = row == rows.first && column == columns.first;
                           LW_UNROLL
                           for (std::uint32_t i = 0; i < Width; ++i)
                               take(i, values[i], row * pooling.across.inputs + column, is_first);
                       });
    };
    float scale = 1;
    if (pooling.is_average) {
        scan([&](std::uint32_t i, float value, std::uint32_t /*pixel*/, bool /*is_first*/) { results[i] += value; });
        scale = pooling.share(at[1], at[2]);
    } else {
        scan([&](std::uint32_t i, float value, std::uint32_t pixel, bool is_first) {
            const bool wins = is_first | (value > results[i]) | std::isnan(value);
            results[i] = wins ? value : results[i];
            pixels[i] = wins ? pixel : pixels[i];
        });
    }
    if (y.empty()) {
        winners.unchecked()[at.index()] = pixels;
    } else {
        y.unchecked()[at.index()] = Pack<T, Width>::of([&](std::uint32_t i) { return results[i] * scale; });
    }
}

/// Each element gathers from the windows that cover it.
template <class T, std::uint32_t Width>
void unpool(Point<4> at, Pooling pooling, Slice<const Pack<T, Width>> dy, Slice<Pack<T, Width>> dx,
            Slice<const Vec<std::uint32_t, Width>> winners) {
    const std::uint32_t pixel = at[1] * pooling.across.inputs + at[2];
    float sums[Width] = {};
    for_each_pixel(at, pooling.packs, {pooling.down.outputs, pooling.across.outputs}, pooling.down.outputs_of(at[1]),
                   pooling.across.outputs_of(at[2]), [&](std::uint32_t row, std::uint32_t column, std::uint64_t index) {
                       const Pack<T, Width> gradients = dy.unchecked()[index];
                       if (pooling.is_average) {
                           const float share = pooling.share(row, column);
                           LW_UNROLL
                           for (std::uint32_t i = 0; i < Width; ++i) sums[i] += gradients[i] * share;
                       } else {
                           const Vec<std::uint32_t, Width> pixels = winners.unchecked()[index];
                           LW_UNROLL
                           for (std::uint32_t i = 0; i < Width; ++i) sums[i] += pixels[i] == pixel ? gradients[i] : 0;
                       }
                   });
    dx.unchecked()[at.index()] = Pack<T, Width>::of([&](std::uint32_t i) { return sums[i]; });
}

Result<Axis> axis_of(std::string_view operation, Extent<4> x, const PoolOptions& options, std::size_t dimension) {
    const std::uint64_t inputs = x[1 + dimension];
    const std::uint64_t window = options.window[dimension];
    const std::uint64_t stride = options.stride[dimension];
    const std::uint64_t padding = options.padding[dimension];
    if (std::max({inputs, window, stride, padding}) >= 1U << 30) {
        return bad_argument(operation, "an image's sides, the window, the stride and the padding must be below 2^30");
    }
    if (window == 0 || stride == 0) return bad_argument(operation, "the window and the stride must be at least 1");
    if (padding >= window) {
        return shape_mismatch(operation, {"the window", options.window.values}, {"the padding", options.padding.values},
                              "the padding must be smaller");
    }
    const std::uint64_t reach = inputs + 2 * padding + (options.ceil_mode ? stride - 1 : 0);
    if (inputs == 0 || reach < window) {
        return shape_mismatch(operation, {"x", x.values}, {"the window", options.window.values},
                              "an image must have pixels, and with its padding hold the window");
    }
    const std::uint64_t outputs = std::min((reach - window) / stride + 1, divide_up(inputs + padding, stride));
    const auto narrow = [](std::uint64_t size) { return static_cast<std::uint32_t>(size); };
    return Axis{narrow(inputs), narrow(outputs), narrow(window), narrow(stride), narrow(padding)};
}

enum class Kind : std::uint8_t { max, average };

/// `input` and `output` are x and y, or their gradients.
Result<Pooling> pooling_of(std::string_view operation, Kind kind, const Operand& input, const Operand& output,
                           const PoolOptions& options) {
    const Axis down = LW_TRY(axis_of(operation, input.sizes, options, 0));
    const Axis across = LW_TRY(axis_of(operation, input.sizes, options, 1));
    LW_TRY(
        check_result_extent(operation, input, output, {input.sizes[0], down.outputs, across.outputs, input.sizes[3]}));
    LW_TRY(check_no_gaps(operation, {input, output}));
    LW_TRY(check_outputs(operation, {output}, {input}));
    return Pooling{down, across, options.count_include_pad, kind == Kind::average};
}

/// The arrays of one call. It is a forward call if it has no `dx`, and only a maximum's gradient has both it and `x`.
template <class T>
struct Arrays {
    BufferSlice<T> x;
    BufferSlice<T> y_or_dy;
    BufferSlice<T> dx;
};

template <class T, std::uint32_t Width>
Result<void> run_packed(const Stream& stream, Pooling pooling, Extent<4> extent, const Arrays<T>& arrays) {
    pooling.packs = static_cast<std::uint32_t>(extent[3] / Width);
    const std::uint64_t input_packs = extent[1] * extent[2] * pooling.packs;
    const std::uint64_t output_packs = std::uint64_t{pooling.down.outputs} * pooling.across.outputs * pooling.packs;
    const std::uint64_t most_images = UINT32_MAX / std::max(input_packs, output_packs);
    const bool is_forward = arrays.dx.size() == 0;
    for (std::uint64_t first = 0; first < extent[0]; first += most_images) {
        const std::uint64_t images = std::min(most_images, extent[0] - first);
        const auto part = [&](const BufferSlice<T>& whole, std::uint64_t packs) -> Result<BufferSlice<Pack<T, Width>>> {
            return LW_TRY(whole.template as<Pack<T, Width>>()).slice(first * packs, images * packs);
        };
        const auto pooled = LW_TRY(part(arrays.y_or_dy, output_packs));
        const auto winners = LW_TRY(stream.alloc_for_overwrite<Vec<std::uint32_t, Width>>(
            is_forward || pooling.is_average ? 0 : pooled.size()));
        if (arrays.x.size() != 0) {
            LW_TRY(stream.launch(Extent{images, pooling.down.outputs, pooling.across.outputs, pooling.packs},
                                 kernel<pool<T, Width>>, pooling, LW_TRY(part(arrays.x, input_packs)),
                                 LW_TRY(pooled.slice(0, is_forward ? pooled.size() : 0)), winners));
        }
        if (is_forward) continue;
        LW_TRY(stream.launch(Extent{images, extent[1], extent[2], pooling.packs}, kernel<unpool<T, Width>>, pooling,
                             pooled, LW_TRY(part(arrays.dx, input_packs)), winners));
    }
    return {};
}

template <class T>
Result<void> run(const Stream& stream, const Pooling& pooling, Extent<4> extent, const Arrays<T>& arrays) {
    if (extent.count() == 0) return {};
    const auto is_aligned = [](const BufferSlice<T>& array) {
        return array.size() == 0 || array.is_aligned_to(wide_bytes);
    };
    const bool is_wide =
        extent[3] % wide<T> == 0 && is_aligned(arrays.x) && is_aligned(arrays.y_or_dy) && is_aligned(arrays.dx);
    return (is_wide ? run_packed<T, wide<T>> : run_packed<T, 1>)(stream, pooling, extent, arrays);
}

}  // namespace

Result<Extent<4>> pooled_extent(Extent<4> x, const PoolOptions& options) {
    const Axis down = LW_TRY(axis_of("pooled_extent", x, options, 0));
    const Axis across = LW_TRY(axis_of("pooled_extent", x, options, 1));
    return Extent{x[0], down.outputs, across.outputs, x[3]};
}

template <NetworkFloat T>
Result<void> max_pool(const Stream& stream, const ShapedBuffer<T, 4>& x, const ShapedBuffer<T, 4>& y,
                      const PoolOptions& options) {
    const Pooling pooling = LW_TRY(pooling_of("max_pool", Kind::max, {"x", x}, {"y", y}, options));
    return run<T>(stream, pooling, x.extent(), {x.elements(), y.elements(), {}});
}

template <NetworkFloat T>
Result<void> average_pool(const Stream& stream, const ShapedBuffer<T, 4>& x, const ShapedBuffer<T, 4>& y,
                          const PoolOptions& options) {
    const Pooling pooling = LW_TRY(pooling_of("average_pool", Kind::average, {"x", x}, {"y", y}, options));
    return run<T>(stream, pooling, x.extent(), {x.elements(), y.elements(), {}});
}

template <NetworkFloat T>
Result<void> max_pool_backward(const Stream& stream, const ShapedBuffer<T, 4>& x, const ShapedBuffer<T, 4>& dy,
                               const ShapedBuffer<T, 4>& dx, const PoolOptions& options) {
    constexpr std::string_view operation = "max_pool_backward";
    LW_TRY(check_same_shape(operation, {"x", x.extent().values}, {"dx", dx.extent().values}));
    LW_TRY(check_no_gaps(operation, {{"x", x}}));
    LW_TRY(check_outputs(operation, {{"dx", dx}}, {{"x", x}}));
    const Pooling pooling = LW_TRY(pooling_of(operation, Kind::max, {"dx", dx}, {"dy", dy}, options));
    return run<T>(stream, pooling, x.extent(), {x.elements(), dy.elements(), dx.elements()});
}

template <NetworkFloat T>
Result<void> average_pool_backward(const Stream& stream, const ShapedBuffer<T, 4>& dy, const ShapedBuffer<T, 4>& dx,
                                   const PoolOptions& options) {
    const Pooling pooling = LW_TRY(pooling_of("average_pool_backward", Kind::average, {"dx", dx}, {"dy", dy}, options));
    return run<T>(stream, pooling, dx.extent(), {{}, dy.elements(), dx.elements()});
}

#define LW_INSTANTIATE(T)                                         \
    template decltype(max_pool<T>) max_pool<T>;                   \
    template decltype(average_pool<T>) average_pool<T>;           \
    template decltype(max_pool_backward<T>) max_pool_backward<T>; \
    template decltype(average_pool_backward<T>) average_pool_backward<T>;
LW_FOR_NETWORK_FLOATS(LW_INSTANTIATE)

}  // namespace lanewise::algo
