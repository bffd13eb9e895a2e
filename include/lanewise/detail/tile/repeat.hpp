#pragma once

#include <lanewise/target.hpp>

#include <cstdint>

namespace lanewise::tile::detail {

using lanewise::detail::lanewise_local_id;
using lanewise::detail::lanewise_require;
using lanewise::detail::Maker;

/// Calls `step(i)` for each `i` below `Count`. A GPU keeps a tile in registers only if every such loop is unrolled,
/// however long; a CPU keeps it in memory anyway, and is spared the code.
template <std::uint32_t Count, class Step>
void repeat(Step step) {
    if constexpr (Count == 1) {
        step(0U);
    } else if (target::has(target::Feature::cpu)) {
        LW_UNROLL_BY(1)
        for (std::uint32_t i = 0; i < Count; ++i) step(i);
    } else {
        LW_UNROLL_BY(Count)
        for (std::uint32_t i = 0; i < Count; ++i) step(i);
    }
}

/// Calls `step(i, j)` for each `i` below `Outer` and `j` below `Inner`.
template <std::uint32_t Outer, std::uint32_t Inner, class Step>
void repeat(Step step) {
    repeat<Outer * Inner>([&](std::uint32_t i) { step(i / Inner, i % Inner); });
}

}  // namespace lanewise::tile::detail
