#pragma once

#include <lanewise/algo/convolution.hpp>
#include <lanewise/algo/pooling.hpp>

#include <array>

namespace lanewise::python {

/// Three pairs, each a height and a width.
using Pairs = std::array<std::array<std::uint32_t, 2>, 3>;

inline Extent<2> extent_of(std::array<std::uint32_t, 2> pair) { return {pair[0], pair[1]}; }

/// From a stride, a padding and a dilation.
inline algo::ConvolutionOptions convolution_of(const Pairs& pairs) {
    return {extent_of(pairs[0]), extent_of(pairs[1]), extent_of(pairs[2])};
}
/// From a window, a stride and a padding.
inline algo::PoolOptions pool_of(const Pairs& pairs) {
    return {extent_of(pairs[0]), extent_of(pairs[1]), extent_of(pairs[2])};
}

}  // namespace lanewise::python
