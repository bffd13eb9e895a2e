#pragma once

#include <lanewise/lanewise.hpp>

#include <cstdint>

namespace lanewise::llm {

/// Combines every thread's value, and hands each the result. Every thread must call it.
template <std::uint32_t Threads, class T, class Combine>
T group_reduce(Group<Threads> group, T value, Combine combine) {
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
