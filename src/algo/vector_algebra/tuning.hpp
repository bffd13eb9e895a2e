#pragma once

#include <cstdint>

namespace lanewise::algo::detail {

inline constexpr std::uint32_t gemv_threads = 256;
/// The loads of the matrix that a thread has in flight together.
inline constexpr std::uint32_t gemv_packed_batch = 4;
inline constexpr std::uint32_t gemv_scalar_batch = 8;

struct GemvTuning {
    /// A thread makes as many steps, of one load each, as leave this many groups to share the device.
    std::uint32_t wanted_groups;
    std::uint32_t least_steps;
    /// It also bounds the length of a serial sum, and so its error.
    std::uint32_t most_steps;
    /// Threads side by side in a matrix stored by columns.
    std::uint32_t threads_along_column;
};

inline constexpr GemvTuning gemv_tuning{
    .wanted_groups = 2048, .least_steps = 8, .most_steps = 64, .threads_along_column = 32};

struct CpuGemvTuning {
    std::uint32_t task_elements;
    std::uint32_t most_terms_by_rows;
    std::uint32_t most_terms_by_columns;
    std::uint32_t most_rows;
    /// Independent sums along a row, which hide the latency of an addition.
    std::uint32_t chains;
};

inline constexpr CpuGemvTuning cpu_gemv_tuning{.task_elements = 1 << 18,
                                               .most_terms_by_rows = 1 << 15,
                                               .most_terms_by_columns = 1024,
                                               .most_rows = 1024,
                                               .chains = 32};

}  // namespace lanewise::algo::detail
