#include <lanewise/algo/convolution.hpp>

#include "algo/convolution/implicit.hpp"
#include "algo/convolution/unfolded.hpp"
#include "algo/network/column_sums.hpp"
#include "algo/network/operands.hpp"
#include "message/message.hpp"

#include <lanewise/algo/transpose.hpp>

#include <algorithm>

namespace lanewise::algo {
namespace {

using namespace detail;

constexpr std::uint64_t longest_side = 1 << 28;
constexpr double most_rows = 2e9;

Result<PatchAxis> axis_of(std::string_view operation, NamedShape x, NamedShape filters,
                          const ConvolutionOptions& options, std::size_t dimension) {
    const std::uint64_t inputs = x.sizes[1 + dimension];
    const std::uint64_t taps = filters.sizes[1 + dimension];
    const std::uint64_t stride = options.stride[dimension];
    const std::uint64_t padding = options.padding[dimension];
    const std::uint64_t dilation = options.dilation[dimension];
    if (taps == 0 || stride == 0 || dilation == 0) {
        return bad_argument(operation, "a filter's sides, the stride and the dilation must be at least 1");
    }
    if (std::max({inputs, taps, stride, padding, dilation}) >= longest_side) {
        return bad_argument(operation, "each side, the stride, the padding and the dilation must be below 2^28");
    }
    const std::uint64_t span = (taps - 1) * dilation;
    if (inputs + 2 * padding <= span) {
        return shape_mismatch(operation, x, filters, "an image with its padding must hold a dilated filter");
    }
    const auto narrow = [](std::uint64_t size) { return static_cast<std::uint32_t>(size); };
    return PatchAxis{narrow(inputs),   narrow((inputs + 2 * padding - span - 1) / stride + 1),
                     narrow(taps),     narrow(stride),
                     narrow(dilation), static_cast<std::int32_t>(padding)};
}

Result<Patches> patches_of(std::string_view operation, NamedShape x, NamedShape filters,
                           const ConvolutionOptions& options) {
    if (x.sizes[3] != filters.sizes[3]) return shape_mismatch(operation, x, filters, "their channels must be as many");
    const PatchAxis down = LW_TRY(axis_of(operation, x, filters, options, 0));
    const PatchAxis across = LW_TRY(axis_of(operation, x, filters, options, 1));
    const auto fits = [](std::uint64_t count, double height, double width) {
        return static_cast<double>(std::max<std::uint64_t>(count, 1)) * height * width <= most_rows;
    };
    if (!fits(x.sizes[0], std::max(down.inputs, down.outputs), std::max(across.inputs, across.outputs)) ||
        !fits(std::max(filters.sizes[0], filters.sizes[3]), down.taps, across.taps)) {
        return shape_mismatch(operation, x, filters,
                              "a batch may have 2 billion pixels, and a filter's taps as many channels in all");
    }
    return Patches{static_cast<std::uint32_t>(x.sizes[0]), down, across, static_cast<std::uint32_t>(x.sizes[3])};
}

/// Each operand is the array of that name, or its gradient.
Result<Patches> checked_patches(std::string_view operation, const Operand& x, const Operand& filters, const Operand& y,
                                const ConvolutionOptions& options) {
    const Patches patches = LW_TRY(patches_of(operation, x.shape(), filters.shape(), options));
    LW_TRY(check_result_extent(operation, x, y,
                               {patches.images, patches.down.outputs, patches.across.outputs, filters.sizes[0]}));
    LW_TRY(check_no_gaps(operation, {x, filters, y}));
    return patches;
}

template <class T>
Result<void> run(const Stream& stream, const Convolution<T>& job) {
    const DeviceInfo& device = *LW_TRY(device_of(stream));
    if (job.y.size() == 0) return {};
    if constexpr (sizeof(T) == 2) {
        if (suits_implicit(device, job)) return convolve_implicitly(stream, device, job);
    }
    return convolve_unfolded(stream, device, job);
}

template <class T>
std::uint32_t outputs_of(const ShapedBuffer<T, 4>& filters) {
    return static_cast<std::uint32_t>(filters.extent()[0]);
}

}  // namespace

Result<Extent<4>> convolved_extent(Extent<4> x, Extent<4> filters, const ConvolutionOptions& options) {
    const Patches patches =
        LW_TRY(patches_of("convolved_extent", {"x", x.values}, {"filters", filters.values}, options));
    return Extent{x[0], patches.down.outputs, patches.across.outputs, filters[0]};
}

template <NetworkFloat T>
Result<void> convolve(const Stream& stream, const ShapedBuffer<T, 4>& x, const ShapedBuffer<T, 4>& filters,
                      const BufferSlice<T>& bias, const ShapedBuffer<T, 4>& y, const ConvolutionOptions& options) {
    constexpr std::string_view operation = "convolve";
    const Patches patches = LW_TRY(checked_patches(operation, {"x", x}, {"filters", filters}, {"y", y}, options));
    LW_TRY(check_per_column(operation, {"y", y}, {{"bias", bias}}));
    LW_TRY(check_outputs(operation, {{"y", y}}, {{"x", x}, {"filters", filters}, {"bias", bias}}));
    return run<T>(stream, {patches, outputs_of(filters), x.elements(), filters.elements(),
                           LW_TRY(or_none(bias, x.elements())), y.elements()});
}

template <NetworkFloat T>
Result<void> convolve_backward_input(const Stream& stream, const ShapedBuffer<T, 4>& filters,
                                     const ShapedBuffer<T, 4>& dy, const ShapedBuffer<T, 4>& dx,
                                     const ConvolutionOptions& options) {
    constexpr std::string_view operation = "convolve_backward_input";
    const Patches forward = LW_TRY(checked_patches(operation, {"dx", dx}, {"filters", filters}, {"dy", dy}, options));
    LW_TRY(check_outputs(operation, {{"dx", dx}}, {{"filters", filters}, {"dy", dy}}));
    const Patches backward{forward.images, forward.down.reversed(), forward.across.reversed(), outputs_of(filters)};

    const BufferSlice<T> swapped = LW_TRY(stream.alloc_for_overwrite<T>(filters.elements().size()));
    const auto by_tap = [](const Patches& patches, std::uint32_t outputs) {
        return MatrixLayout{outputs, patches.channels, patches.columns(), 1, patches.taps(), patches.channels};
    };
    LW_TRY(transpose(stream, LW_TRY(matrix(filters.elements(), by_tap(forward, backward.channels))),
                     LW_TRY(matrix(swapped, by_tap(backward, forward.channels)))));
    return run<T>(stream,
                  {backward, forward.channels, dy.elements(), swapped, LW_TRY(swapped.slice(0, 0)), dx.elements()});
}

template <NetworkFloat T>
Result<void> convolve_backward_filters(const Stream& stream, const ShapedBuffer<T, 4>& x, const ShapedBuffer<T, 4>& dy,
                                       const ShapedBuffer<T, 4>& dfilters, const BufferSlice<T>& dbias,
                                       const ConvolutionOptions& options) {
    constexpr std::string_view operation = "convolve_backward_filters";
    const Patches patches = LW_TRY(checked_patches(operation, {"x", x}, {"dfilters", dfilters}, {"dy", dy}, options));
    LW_TRY(check_per_column(operation, {"dy", dy}, {{"dbias", dbias}}));
    LW_TRY(check_outputs(operation, {{"dfilters", dfilters}, {"dbias", dbias}}, {{"x", x}, {"dy", dy}}));
    const DeviceInfo& device = *LW_TRY(device_of(stream));
    LW_TRY(sum_columns(stream, dy.elements(), dbias));
    if (dfilters.elements().size() == 0) return {};
    return correlate_unfolded<T>(stream, device,
                                 {patches, outputs_of(dfilters), x.elements(), dfilters.elements(), {}, dy.elements()});
}

#define LW_INSTANTIATE(T)                                                     \
    template decltype(convolve<T>) convolve<T>;                               \
    template decltype(convolve_backward_input<T>) convolve_backward_input<T>; \
    template decltype(convolve_backward_filters<T>) convolve_backward_filters<T>;
LW_FOR_NETWORK_FLOATS(LW_INSTANTIATE)

}  // namespace lanewise::algo
