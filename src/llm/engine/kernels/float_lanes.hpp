#pragma once
// Reductions over the lanes of the CPU's vectors.

#include "llm/engine/kernels/hardware.hpp"

namespace lanewise::llm::cpu {

/// Combines the halves until one lane is left. `combine(a, b)` changes `a`.
template <class Lanes, class Combine>
auto fold_lanes(const Lanes& lanes, Combine combine) {
    auto low = lanes.lo;
    const auto high = lanes.hi;
    combine(low, high);
    if constexpr (sizeof low == sizeof(float)) {
        return low;
    } else {
        return fold_lanes(low, combine);
    }
}

auto lane_sum(const auto& lanes) {
    return fold_lanes(lanes, [](auto& a, const auto& b) { a += b; });
}

auto lane_max(const auto& lanes) {
    return fold_lanes(lanes, [](auto& a, const auto& b) { a = a > b ? a : b; });
}

}  // namespace lanewise::llm::cpu
