#pragma once

#include <lanewise/lanewise.hpp>

#include "llm/engine/kernels/hardware.hpp"

#include <algorithm>
#include <cstdint>

namespace lanewise::llm {

/// As `group_reduce`, with no subgroup.
template <std::uint32_t Threads, class T, class Combine>
T reduce_in_shared_memory(Group<Threads> group, T value, Combine combine) {
    constexpr std::uint32_t parts = std::min(Threads, 16U);
    static_assert(Threads % parts == 0);
    const std::uint32_t thread = group.local_id();
    const auto values = group.template shared<T, Threads>().unchecked();
    const auto partials = group.template shared<T, parts>().unchecked();
    values[thread] = value;
    group.barrier();
    if (thread < parts) {
        for (std::uint32_t other = parts; other < Threads; other += parts)
            value = combine(value, values[thread + other]);
        partials[thread] = value;
    }
    group.barrier();
    value = partials[0];
    for (std::uint32_t other = 1; other < parts; ++other) value = combine(value, partials[other]);
    return value;
}

/// Combines every thread's value, and hands each the result. Every thread must call it.
template <std::uint32_t Threads, class T, class Combine>
T group_reduce(Group<Threads> group, T value, Combine combine) {
    if (!has_wide_subgroups()) return reduce_in_shared_memory(group, value, combine);
    constexpr std::uint32_t fewest_lanes = 4;
    const Subgroup subgroup = group.subgroup();
    const auto partials = group.template shared<T, Threads / fewest_lanes>();
    value = subgroup.reduce(value, combine);
    if (subgroup.is_leader()) partials[subgroup.id()] = value;
    group.barrier();
    value = partials[0];
    for (std::uint32_t other = 1; other < subgroup.count(); ++other) value = combine(value, partials[other]);
    return value;
}

}  // namespace lanewise::llm
