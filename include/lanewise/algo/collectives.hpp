#pragma once
// Reductions and scans inside a kernel, across a subgroup or a group. Every thread of it must reach each call.
//
// Values are of any plain type. `op` is associative, and need not be commutative: operands keep the order of their
// threads. They are always grouped in the same way, so floats give the same bits from run to run.

#include <lanewise/detail/algo/elements.hpp>
#include <lanewise/group.hpp>
#include <lanewise/subgroup.hpp>
#include <lanewise/target.hpp>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <type_traits>

namespace lanewise::algo {

/// One thread's result of a scan, and the combination of all threads' values, which leaves out any initial one.
template <class T>
struct Scanned {
    T value;
    T total;
};

namespace detail {

inline constexpr std::uint32_t most_lanes = 32;
inline constexpr std::uint32_t fewest_lanes = 4;

// As Subgroup's own, for any plain type.
template <class T>
T shuffle(Subgroup subgroup, const T& value, std::uint32_t source) {
    return from_words<T>(subgroup.shuffle(to_words(value), source));
}
template <class T>
T shuffle_up(Subgroup subgroup, const T& value, std::uint32_t distance) {
    return from_words<T>(subgroup.shuffle_up(to_words(value), distance));
}
template <class T>
T shuffle_down(Subgroup subgroup, const T& value, std::uint32_t distance) {
    return from_words<T>(subgroup.shuffle_down(to_words(value), distance));
}

/// Calls `step(distance)` for each power of two below the subgroup's size. Small values are worth a copy of each step.
template <class T, class Step>
void for_each_distance(Subgroup subgroup, Step step) {
    if constexpr (sizeof(T) <= widest_access) {
        LW_UNROLL
        for (std::uint32_t distance = 1; distance < most_lanes; distance *= 2) {
            if (distance < fewest_lanes || distance < subgroup.size()) step(distance);
        }
    } else {
        LW_UNROLL_BY(1)
        for (std::uint32_t distance = 1; distance < subgroup.size(); distance *= 2) step(distance);
    }
}

/// The combination of the first `count` lanes' values, in the leader alone.
template <class T, class Op>
T reduce_to_leader(Subgroup subgroup, T value, const Op& op, std::uint32_t count) {
    for_each_distance<T>(subgroup, [&](std::uint32_t distance) {
        const T later = shuffle_down(subgroup, value, distance);
        if (subgroup.lane() + distance < count) value = combine(op, value, later);
    });
    return value;
}

/// Shared memory for a value from each subgroup.
template <class T, std::uint32_t N>
Unchecked<T> subgroup_slots(Group<N> group) {
    if (target::has(target::Feature::wgsl)) return group.template shared<T, N / fewest_lanes>().unchecked();
    return group.template shared<T, N / most_lanes>().unchecked();
}

template <class T>
struct SubgroupsScanned {
    Partial<T> before;  ///< Of the subgroups before the thread's own.
    T total;
};

/// Scans a value from each of the first `count` subgroups: that of its lane `holder`.
template <std::uint32_t N, class T, class Op>
SubgroupsScanned<T> scan_subgroups(Group<N> group, const T& value, std::uint32_t holder, const Op& op,
                                   std::uint32_t count) {
    const Subgroup subgroup = group.subgroup();
    const Unchecked<T> slots = subgroup_slots<T>(group);
    if (subgroup.lane() == holder) slots[subgroup.id()] = value;
    group.barrier();
    T total = slots[0];
    T before = total;
    for (std::uint32_t next = 1; next < count; ++next) {
        if (next == subgroup.id()) before = total;
        total = combine(op, total, slots[next]);
    }
    // The slots are the same in a loop's next turn.
    group.barrier();
    return {{before, subgroup.id() == 0}, total};
}

}  // namespace detail

/// The combination of the first `count` lanes' values, in every lane. `count` is at least 1.
template <class T, class Op = std::plus<>>
[[nodiscard]] T subgroup_reduce(Subgroup subgroup, const T& value, Op op = {}, std::uint32_t count = UINT32_MAX) {
    return detail::shuffle(subgroup, detail::reduce_to_leader(subgroup, value, op, std::min(count, subgroup.size())),
                           0);
}

/// Combines the values of the lanes up to this one.
template <class T, class Op = std::plus<>>
[[nodiscard]] Scanned<T> subgroup_inclusive_scan(Subgroup subgroup, T value, Op op = {}) {
    detail::for_each_distance<T>(subgroup, [&](std::uint32_t distance) {
        const T earlier = detail::shuffle_up(subgroup, value, distance);
        if (subgroup.lane() >= distance) value = detail::combine(op, earlier, value);
    });
    return {value, detail::shuffle(subgroup, value, subgroup.size() - 1)};
}

/// Combines `initial` and the values of the lanes before this one.
template <class T, class Op = std::plus<>>
[[nodiscard]] Scanned<T> subgroup_exclusive_scan(Subgroup subgroup, const T& value,
                                                 const std::type_identity_t<T>& initial, Op op = {}) {
    const Scanned<T> inclusive = subgroup_inclusive_scan(subgroup, value, op);
    const T earlier = detail::shuffle_up(subgroup, inclusive.value, 1);
    return {subgroup.is_leader() ? initial : detail::combine(op, initial, earlier), inclusive.total};
}

// Each of the following holds two barriers, and shared memory for a value from each subgroup.

/// The combination of the first `count` threads' values, in every thread. `count` is at least 1.
template <std::uint32_t N, class T, class Op = std::plus<>>
[[nodiscard]] T group_reduce(Group<N> group, const T& value, Op op = {}, std::uint32_t count = N) {
    const Subgroup subgroup = group.subgroup();
    const std::uint32_t threads = std::min(count, N);
    const std::uint32_t lanes = std::min(threads - std::min(threads, subgroup.id() * subgroup.size()), subgroup.size());
    const T part = detail::reduce_to_leader(subgroup, value, op, threads == N ? subgroup.size() : lanes);
    return detail::scan_subgroups(group, part, 0, op, (threads + subgroup.size() - 1) / subgroup.size()).total;
}

/// Combines the values of the threads up to this one.
template <std::uint32_t N, class T, class Op = std::plus<>>
[[nodiscard]] Scanned<T> group_inclusive_scan(Group<N> group, const T& value, Op op = {}) {
    const Subgroup subgroup = group.subgroup();
    const T own = subgroup_inclusive_scan(subgroup, value, op).value;
    const auto subgroups = detail::scan_subgroups(group, own, subgroup.size() - 1, op, subgroup.count());
    return {subgroups.before.then(own, op), subgroups.total};
}

/// Combines `initial` and the values of the threads before this one.
template <std::uint32_t N, class T, class Op = std::plus<>>
[[nodiscard]] Scanned<T> group_exclusive_scan(Group<N> group, const T& value, const std::type_identity_t<T>& initial,
                                              Op op = {}) {
    const Subgroup subgroup = group.subgroup();
    const T own = subgroup_inclusive_scan(subgroup, value, op).value;
    const T earlier_lanes = detail::shuffle_up(subgroup, own, 1);
    const auto subgroups = detail::scan_subgroups(group, own, subgroup.size() - 1, op, subgroup.count());
    T prefix = initial;
    if (!subgroups.before.is_empty) prefix = detail::combine(op, prefix, subgroups.before.value);
    if (!subgroup.is_leader()) prefix = detail::combine(op, prefix, earlier_lanes);
    return {prefix, subgroups.total};
}

}  // namespace lanewise::algo
