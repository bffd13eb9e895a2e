#pragma once
// The shapes of GEMM's kernels.

#include <lanewise/tile/with_loader.hpp>

#include <cstdint>

namespace lanewise::algo::detail {

inline constexpr std::uint32_t gemm_threads = 256;

struct GemmTuning {
    std::uint32_t rows;      ///< Of a group's block of the result,
    std::uint32_t columns;   ///< and its columns.
    std::uint32_t depth;     ///< How far along the inner dimension a step goes: bytes on tensor cores, else elements.
    std::uint32_t resident;  ///< Groups on a multiprocessor.
    std::uint32_t speed;     ///< Per cent of the fastest shape's, once the device is full.
    tile::Depth stages = {};
    bool has_loader = false;  ///< A warpgroup that only loads, and so a kernel for Hopper alone.

    [[nodiscard]] constexpr std::uint32_t threads() const {
        return gemm_threads + (has_loader ? tile::loader_threads : 0);
    }
};

inline constexpr GemmTuning large_tensor_gemm{128, 256, 128, 1, 100, {.hopper = 4}, true};
inline constexpr GemmTuning small_tensor_gemm{128, 128, 128, 2, 80, {.hopper = 3, .ampere = 3}};
/// For CUDA alone: a WebGPU driver takes seconds to compile it.
inline constexpr GemmTuning tall_scalar_gemm{256, 128, 8, 1, 100};
inline constexpr GemmTuning large_scalar_gemm{128, 128, 8, 2, 94};
inline constexpr GemmTuning small_scalar_gemm{64, 64, 16, 4, 61};
inline constexpr GemmTuning cpu_gemm{192, 128, 256, 1, 100};

/// Blocks are taken a strip of this many rows of the result at a time, so that those in flight share their factors
/// in the L2 cache.
inline constexpr std::uint32_t gemm_strip_rows = 2048;
/// Where blocks are too few to fill the device, the inner dimension is split into parts of at least this many steps.
inline constexpr std::uint32_t gemm_least_split_steps = 8;
/// To write a part's sums and add them up takes about as long as this much more of the inner dimension.
inline constexpr std::uint32_t gemm_split_cost = 256;

}  // namespace lanewise::algo::detail
