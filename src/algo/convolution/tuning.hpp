#pragma once

#include <lanewise/tile/pipeline.hpp>

#include <cstddef>
#include <cstdint>

namespace lanewise::algo::detail {

inline constexpr std::uint32_t convolution_threads = 256;

/// A group's block of the result.
struct ConvolutionTuning {
    std::uint32_t pixels;
    std::uint32_t outputs;
    tile::Depth stages;
};

inline constexpr ConvolutionTuning narrow_walk{256, 64, {.hopper = 5}};
inline constexpr ConvolutionTuning wide_walk{128, 128, {.hopper = 6}};
inline constexpr ConvolutionTuning narrow_gather{128, 64, {.hopper = 4, .ampere = 3}};
inline constexpr ConvolutionTuning wide_gather{128, 128, {.hopper = 3, .ampere = 3}};

/// The engine takes 64 channels of a tap at a time. Below this many, too much of that is zeros.
inline constexpr std::uint32_t least_walked_channels = 40;

/// How much of the left factor is written out at a time.
inline constexpr std::size_t unfolded_bytes_on_gpu = 128 << 20;
inline constexpr std::size_t unfolded_bytes_on_cpu = 8 << 20;

}  // namespace lanewise::algo::detail
