#pragma once
// Turns a batch of complex transforms into passes.

#include "algo/fft/context.hpp"
#include "algo/fft/pass.hpp"

#include <cstdint>
#include <span>

namespace lanewise::algo::fourier {

/// The sizes of one signal, the slowest first. None is zero, and their product is at most 2^30.
using Sizes = std::span<const std::uint64_t>;

inline std::uint32_t product(Sizes sizes) {
    std::uint64_t points = 1;
    for (const std::uint64_t size : sizes) points *= size;
    return static_cast<std::uint32_t>(points);
}

/// Needs, as do those below: `in` and `out` hold as many whole signals, and are apart or the same.
Result<void> transform_complex(Context& context, Sizes sizes, const Signals& in, const Signals& out,
                               Direction direction);

/// Transforms along each of `sizes`, below which lie `inner` points. The first axis goes from `in` to `out`, and the
/// others stay there. Needs, as does the next: each side fits one launch.
Result<void> transform_axes(Context& context, Sizes sizes, std::uint32_t inner, Signals in, const Signals& out,
                            Direction direction);

Result<void> transform_axis(Context& context, Axis axis, const Operand& in, const Operand& out, Direction direction);

}  // namespace lanewise::algo::fourier
