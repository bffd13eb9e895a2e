#pragma once

#include <cstddef>
#include <cstdint>

namespace lanewise::algo::detail {

struct SegmentTuning {
    std::uint32_t threads;
    /// For a scan it is below 32, and odd, so that neighbouring threads' runs start in different banks of shared
    /// memory.
    std::uint32_t entries_per_thread;
    /// How many pieces a thread asks for along with its entries, and keeps in registers.
    std::uint32_t held_pieces;
    /// Groups on a multiprocessor, which sets how many registers a thread may fill with loads in flight.
    std::uint32_t resident_groups;

    [[nodiscard]] constexpr std::uint32_t tile_length() const { return threads * entries_per_thread; }
};

/// A tile of values of up to 384 bytes fits the 16 KiB of shared memory that every WebGPU adapter has.
constexpr SegmentTuning segment_tuning_for(std::size_t value_bytes) {
    if (value_bytes <= 4) return {128, 15, 3, 8};
    if (value_bytes <= 8) return {128, 9, 2, 8};
    if (value_bytes <= 16) return {128, 5, 1, 8};
    if (value_bytes <= 64) return {64, 3, 1, 1};
    return {32, 1, 1, 1};
}

constexpr std::uint32_t joining_threads_for(std::size_t value_bytes) { return value_bytes <= 64 ? 256 : 32; }

inline constexpr std::uint32_t cpu_segment_tile_length = 8192;

}  // namespace lanewise::algo::detail
