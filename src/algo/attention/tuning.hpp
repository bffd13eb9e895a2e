#pragma once

#include <lanewise/tile/pipeline.hpp>

#include <cstdint>

namespace lanewise::algo::detail {

inline constexpr std::uint32_t largest_head = 256;
inline constexpr std::uint32_t largest_tensor_head = 128;
/// Heads of up to this size have kernels of their own.
inline constexpr std::uint32_t small_tensor_head = 64;

/// On tensor cores.
inline constexpr std::uint32_t attention_threads = 256;

struct AttentionTuning {
    std::uint32_t own_rows;
    std::uint32_t other_rows;  ///< In a step.
    tile::Depth stages;
};

/// A stage holds keys or values.
inline constexpr AttentionTuning forward_attention{128, 128, {.hopper = 5, .ampere = 2}};
/// A stage holds both of the other side's arrays.
inline constexpr AttentionTuning backward_attention{128, 64, {.hopper = 4, .ampere = 1}};

/// Without tensor cores, a step takes this many of the other side's rows.
inline constexpr std::uint32_t plain_step_rows = 4;
/// The backward pass uses each such row twice, and a GPU's thread has the registers to keep just this many.
inline constexpr std::uint32_t plain_backward_gpu_rows = 1;
/// A GPU's thread holds this much of one row,
inline constexpr std::uint32_t plain_lane_size = 32;
inline constexpr std::uint32_t plain_threads = 128;
/// and the CPU's this many rows, one in each lane of its vectors.
inline constexpr std::uint32_t plain_cpu_rows = 16;

}  // namespace lanewise::algo::detail
