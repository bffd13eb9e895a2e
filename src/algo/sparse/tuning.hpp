#pragma once

#include <lanewise/detail/algo/segments/tuning.hpp>

#include <cstdint>

namespace lanewise::algo::detail {

inline constexpr SegmentTuning spmv_tuning{
    .threads = 128, .entries_per_thread = 15, .held_pieces = 3, .resident_groups = 8};

struct SpmmTuning {
    /// Short tiles keep the rows that run together close, and so their rows of `b` in the cache.
    SegmentTuning tile;
    /// The rows of `b` that a thread has in flight together.
    std::uint32_t batch;
};

inline constexpr SpmmTuning spmm_tuning{
    .tile = {.threads = 128, .entries_per_thread = 4, .held_pieces = 1, .resident_groups = 8}, .batch = 4};

/// The strips that one group takes, with a thread of each team for each.
inline constexpr std::uint32_t spmm_largest_team = 32;
/// A product that would need more goes a panel of columns at a time.
inline constexpr std::uint64_t spmm_scratch_bytes = 32 << 20;

/// A strip is a cache line of each row of `b`.
inline constexpr std::uint32_t cpu_spmm_strip_width = 16;
inline constexpr std::uint32_t cpu_spmm_tile_length = 2048;

}  // namespace lanewise::algo::detail
