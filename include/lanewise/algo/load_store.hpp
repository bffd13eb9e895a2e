#pragma once
// Moves a tile between memory and the registers of a team: a Group or a Subgroup. The tile starts at element `first`,
// and has `Items` elements for each thread. It may reach past the slice's end. No call holds a barrier.
//
// Striped: the threads take `Length` neighbouring elements in turn, so that their accesses coalesce.
// Blocked: each thread takes `Items` neighbouring elements.
// Neighbours move in accesses of up to 16 bytes, where the tile is whole and its start is aligned for that.

#include <lanewise/detail/algo/elements.hpp>
#include <lanewise/group.hpp>
#include <lanewise/subgroup.hpp>
#include <lanewise/target.hpp>
#include <lanewise/view.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace lanewise::algo {

namespace detail {

inline std::uint32_t rank_in(Subgroup subgroup) { return subgroup.lane(); }
template <std::uint32_t N>
std::uint32_t rank_in(Group<N> group) {
    return group.local_id();
}

template <class T>
concept ThreadTeam = requires(T team) { detail::rank_in(team); };

/// How many of the `most` elements from `first` lie below `size`.
inline std::uint32_t count_from(std::uint64_t first, std::uint64_t size, std::uint32_t most) {
    return static_cast<std::uint32_t>(std::min<std::uint64_t>(size - std::min(first, size), most));
}

/// How far a thread's item lies from its first, in a striped tile.
template <std::uint32_t Length>
std::uint32_t striped_offset(ThreadTeam auto team, std::uint32_t item) {
    return item / Length * Length * team.size() + item % Length;
}

template <std::uint32_t Length>
std::uint32_t striped_place(ThreadTeam auto team, std::uint32_t item) {
    return rank_in(team) * Length + striped_offset<Length>(team, item);
}

/// Whether a tile that starts there can move in runs.
template <std::size_t Length, class T>
bool starts_run(const T* tile) {
    constexpr std::size_t alignment = alignof(Run<T, Length>);
    return alignment == alignof(T) || reinterpret_cast<std::uintptr_t>(tile) % alignment == 0;
}

/// Needs: a whole tile, and starts_run.
template <std::size_t Items, std::size_t Length, class T>
std::array<T, Items> load_runs(ThreadTeam auto team, const T* tile) {
    static_assert(Length > 0 && Items % Length == 0, "a thread's items are a whole number of runs");
    auto items = blank<std::array<T, Items>>();
    const auto* runs = reinterpret_cast<const Run<T, Length>*>(tile) + rank_in(team);
    LW_UNROLL
    for (std::uint32_t row = 0; row < Items / Length; ++row) {
        const Run<T, Length> run = runs[row * team.size()];
        LW_UNROLL
        for (std::uint32_t i = 0; i < Length; ++i) items[row * Length + i] = run.values[i];
    }
    return items;
}

/// Needs: a whole tile, and starts_run.
template <std::size_t Length, class T, std::size_t Items>
void store_runs(ThreadTeam auto team, T* tile, const std::array<T, Items>& items) {
    static_assert(Length > 0 && Items % Length == 0, "a thread's items are a whole number of runs");
    auto* runs = reinterpret_cast<Run<T, Length>*>(tile) + rank_in(team);
    LW_UNROLL
    for (std::uint32_t row = 0; row < Items / Length; ++row) {
        auto run = blank<Run<T, Length>>();
        LW_UNROLL
        for (std::uint32_t i = 0; i < Length; ++i) run.values[i] = items[row * Length + i];
        runs[row * team.size()] = run;
    }
}

/// `past_end()` gives each item that the slice lacks.
template <std::size_t Items, std::size_t Length, class T, class PastEnd>
std::array<T, Items> load_tile(ThreadTeam auto team, Slice<const T> from, std::uint64_t first, PastEnd past_end) {
    const std::uint32_t count = count_from(first, from.size(), team.size() * Items);
    const T* tile = from.unchecked().data() + first;
    if (count == team.size() * Items && starts_run<Length>(tile)) return load_runs<Items, Length>(team, tile);

    auto items = blank<std::array<T, Items>>();
    const T fill = past_end();
    const std::uint32_t start = rank_in(team) * Length;
    const std::uint32_t reach = count - std::min(start, count);
    LW_UNROLL
    for (std::uint32_t item = 0; item < Items; ++item) {
        const std::uint32_t offset = striped_offset<Length>(team, item);
        items[item] = fill;
        if (offset < reach) items[item] = (tile + start)[offset];
    }
    return items;
}

}  // namespace detail

/// Items past the slice's end are `fill`.
template <std::size_t Items, std::size_t Length = 1, class T>
[[nodiscard]] auto load_striped(detail::ThreadTeam auto team, Slice<T> from, std::uint64_t first,
                                const std::remove_const_t<T>& fill) {
    return detail::load_tile<Items, Length, std::remove_const_t<T>>(team, from, first, [&] { return fill; });
}

template <std::size_t Items, class T>
[[nodiscard]] auto load_blocked(detail::ThreadTeam auto team, Slice<T> from, std::uint64_t first,
                                const std::remove_const_t<T>& fill) {
    return load_striped<Items, Items>(team, from, first, fill);
}

/// Items past the slice's end are dropped.
template <std::size_t Length = 1, class T, std::size_t Items>
void store_striped(detail::ThreadTeam auto team, Slice<T> to, std::uint64_t first, const std::array<T, Items>& items) {
    const std::uint32_t count = detail::count_from(first, to.size(), team.size() * Items);
    T* tile = to.unchecked().data() + first;
    if (count == team.size() * Items && detail::starts_run<Length>(tile)) {
        return detail::store_runs<Length>(team, tile, items);
    }

    const std::uint32_t start = detail::rank_in(team) * Length;
    const std::uint32_t reach = count - std::min(start, count);
    LW_UNROLL
    for (std::uint32_t item = 0; item < Items; ++item) {
        const std::uint32_t offset = detail::striped_offset<Length>(team, item);
        if (offset < reach) (tile + start)[offset] = items[item];
    }
}

template <class T, std::size_t Items>
void store_blocked(detail::ThreadTeam auto team, Slice<T> to, std::uint64_t first, const std::array<T, Items>& items) {
    store_striped<Items>(team, to, first, items);
}

}  // namespace lanewise::algo
