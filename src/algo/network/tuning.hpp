#pragma once

#include <cstdint>

namespace lanewise::algo::detail {

/// For a kernel over rows.
struct RowTuning {
    /// How many elements of each input a GPU's thread holds, with 16-byte accesses and without. A row that is longer
    /// than a group holds is read twice.
    std::uint32_t wide_elements;
    std::uint32_t narrow_elements;
    /// How many groups a multiprocessor must have room for, which caps their registers.
    std::uint32_t resident_groups;
};

inline constexpr RowTuning forward_tuning{32, 16, 4};
inline constexpr RowTuning softmax_backward_tuning{16, 8, 4};
inline constexpr RowTuning norm_backward_tuning{16, 8, 2};

inline constexpr std::uint32_t row_threads = 256;
/// At least this many threads share a row that has work for them, so that their accesses fill memory sectors.
inline constexpr std::uint32_t smallest_wide_team = 4;
inline constexpr std::uint32_t smallest_narrow_team = 8;

/// The CPU cuts the rows into this many tasks at most, of at least that many elements.
inline constexpr std::uint32_t most_cpu_tasks = 128;
inline constexpr std::uint32_t smallest_cpu_task = 8192;

/// A thread that sums columns takes up to this many rows before more threads, and then more groups, share a column.
inline constexpr std::uint32_t rows_for_a_thread = 16;
inline constexpr std::uint32_t most_rows_for_a_thread = 64;

}  // namespace lanewise::algo::detail
