#pragma once

#include <lanewise/device.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>

namespace lanewise::algo::fourier {

/// Sizes count complex points.
struct Tuning {
    /// The tiles of the kernel for powers of two. It takes the smallest that serves. Zero: that kernel is not used.
    std::uint32_t smallest_tile;
    std::uint32_t largest_tile;
    /// The kernel for mixed radices takes as many lines as fill the first, and at least one, up to the second.
    std::uint32_t mixed_tile;
    std::uint32_t largest_mixed_tile;
    /// The neighbouring columns that a tile takes if it can. With fewer than the second, a further pass is faster.
    std::uint32_t wanted_columns;
    std::uint32_t fewest_columns;
    /// A batch that needs scratch memory goes in parts of this size, which the device's pool keeps.
    std::uint32_t scratch = 1U << 25;
};

inline constexpr Tuning cuda_tuning{.smallest_tile = 2048,
                                    .largest_tile = 16384,
                                    .mixed_tile = 2560,
                                    .largest_mixed_tile = 8192,
                                    .wanted_columns = 8,
                                    .fewest_columns = 4};

inline constexpr Tuning webgpu_tuning{.smallest_tile = 2048,
                                      .largest_tile = 4096,
                                      .mixed_tile = 1024,
                                      .largest_mixed_tile = 4096,
                                      .wanted_columns = 8,
                                      .fewest_columns = 4,
                                      .scratch = 1U << 23};

/// The lines that one thread of `cpu` transforms at once, one in each lane of a vector.
inline constexpr std::uint32_t cpu_lanes = 8;

inline constexpr Tuning cpu_tuning{.smallest_tile = 0,
                                   .largest_tile = 0,
                                   .mixed_tile = 0,
                                   .largest_mixed_tile = 4096,
                                   .wanted_columns = 1,
                                   .fewest_columns = 1,
                                   .scratch = 1U << 20};

inline constexpr std::uint32_t mixed_radix_threads = 256;

/// What one multiprocessor should hold of either kernel, which leaves a thread 64 registers.
inline constexpr std::uint32_t resident_threads = 1024;

/// The table for the device's kind, with tiles that fit its shared memory.
inline Tuning tuning_for(const DeviceInfo& device) {
    if (device.kind == DeviceKind::cpu) return cpu_tuning;
    Tuning tuning = device.kind == DeviceKind::webgpu ? webgpu_tuning : cuda_tuning;
    const std::uint32_t points = device.max_shared_bytes / (2 * sizeof(float));
    tuning.largest_tile = std::min(tuning.largest_tile, std::bit_floor(points));
    // A mixed tile is held twice, and its padding adds less than a half. Each thread also has a line's place.
    tuning.largest_mixed_tile = std::min(tuning.largest_mixed_tile, (points - 2 * mixed_radix_threads) / 3);
    tuning.mixed_tile = std::min(tuning.mixed_tile, tuning.largest_mixed_tile);
    return tuning;
}

}  // namespace lanewise::algo::fourier
