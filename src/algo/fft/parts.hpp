#pragma once
// Cuts a batch into parts that fit one launch, or the scratch memory.

#include "algo/fft/context.hpp"
#include "algo/fft/pass.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace lanewise::algo::fourier {

/// Calls `run(first, count)` on parts of `total` blocks. A part has at most `most_points`, or else one block.
template <class Run>
Result<void> in_parts(Context& context, std::uint64_t total, std::uint64_t block_points, std::uint64_t most_points,
                      Run run) {
    const std::uint64_t most = std::max<std::uint64_t>(1, most_points / block_points);
    for (std::uint64_t first = 0; first < total; first += most) {
        const Scratch::Scope scope(context.scratch);
        LW_TRY(run(first, static_cast<std::uint32_t>(std::min(most, total - first))));
    }
    return {};
}

template <class T>
Result<BufferSlice<T>> blocks_of(const BufferSlice<T>& all, std::uint64_t block, std::uint64_t first,
                                 std::uint64_t count) {
    return all.slice(first * block, count * block);
}

inline Result<Operand> blocks_of(const Operand& all, std::uint64_t first, std::uint64_t count) {
    return Operand{LW_TRY(blocks_of(all.points, all.stride, first, count)), all.stride};
}

/// What one launch may take: its offsets fit in 32 bits, and its views are within the device's limit.
inline std::uint64_t points_per_launch(const Context& context) {
    constexpr std::size_t lead = 256;
    return std::min<std::uint64_t>(1U << 31, (context.device.max_view_bytes - lead) / sizeof(Complex));
}

inline std::uint64_t points_per_scratch(const Context& context) {
    return std::min<std::uint64_t>(context.tuning.scratch, points_per_launch(context));
}

}  // namespace lanewise::algo::fourier
