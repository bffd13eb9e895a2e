#pragma once
// Reductions along a tile's rows. Every thread of the group must reach them.

#include <lanewise/group.hpp>
#include <lanewise/target.hpp>
#include <lanewise/tile/tile.hpp>

#include <cstdint>

namespace lanewise::tile {

namespace detail {

/// No adapter has smaller subgroups.
inline constexpr std::uint32_t least_subgroup_size = 4;

/// Joins the results of the subgroups that share a row, in the same order in every thread.
template <class Column, class Combine>
void combine_subgroups(auto group, Column& partial, Combine combine) {
    using T = Column::value_type;
    constexpr std::uint32_t threads = Column::Layout::threads;
    constexpr std::uint32_t lanes = Column::Layout::lanes;
    T* const results = group.template shared<T, Column::own_rows * threads / least_subgroup_size>().unchecked().data();
    const std::uint32_t width = group.subgroup().size() < lanes ? group.subgroup().size() : lanes;
    const std::uint32_t parts = lanes / width;
    const std::uint32_t first = group.local_id() / lanes * parts;
    group.barrier();
    repeat<Column::own_rows>([&](std::uint32_t i) {
        if (group.local_id() % width == 0) results[(i * threads + group.local_id()) / width] = partial.own[i][0];
    });
    group.barrier();
    repeat<Column::own_rows>([&](std::uint32_t i) {
        const T* const row = results + i * threads / width + first;
        partial.own[i][0] = row[0];
        for (std::uint32_t part = 1; part < parts; ++part) partial.own[i][0] = combine(partial.own[i][0], row[part]);
    });
}

/// What the thread's own elements of each row come to. Two chains keep more operations in flight.
template <class T, std::uint32_t Rows, std::uint32_t Columns, class Layout, class Combine>
Tile<T, Rows, 1, Layout> reduce_own(const Tile<T, Rows, Columns, Layout>& tile, Combine combine) {
    constexpr std::uint32_t count = Tile<T, Rows, Columns, Layout>::own_columns;
    constexpr std::uint32_t chains = count % 2 == 0 ? 2 : 1;
    Tile<T, Rows, 1, Layout> partial;
    repeat<partial.own_rows>([&](std::uint32_t i) {
        T ends[chains];
        repeat<count>([&](std::uint32_t j) {
            ends[j % chains] = j < chains ? tile.own[i][j] : combine(ends[j % chains], tile.own[i][j]);
        });
        partial.own[i][0] = chains == 1 ? ends[0] : combine(ends[0], ends[chains - 1]);
    });
    return partial;
}

/// Joins what the threads that share each row hold of it.
template <class T, std::uint32_t Rows, class Layout, class Combine>
Tile<T, Rows, 1, Layout> reduce_lanes(Holds<Layout> auto group, Tile<T, Rows, 1, Layout> partial, Combine combine) {
    const Subgroup subgroup = group.subgroup();
    constexpr bool fits_any_subgroup = Layout::lanes <= least_subgroup_size;
    const std::uint32_t width = fits_any_subgroup || Layout::lanes < subgroup.size() ? Layout::lanes : subgroup.size();
    repeat<partial.own_rows>([&](std::uint32_t i) {
        T& value = partial.own[i][0];
        LW_UNROLL
        for (std::uint32_t mask = 1; mask < width; mask *= 2) value = combine(value, subgroup.shuffle_xor(value, mask));
    });
    if constexpr (!fits_any_subgroup) {
        if (Layout::lanes > 32 || target::has(target::Feature::wgsl)) combine_subgroups(group, partial, combine);
    }
    return partial;
}

}  // namespace detail

/// A tile of one column, with what each row comes to. `combine` is associative and commutative.
template <class T, std::uint32_t Rows, std::uint32_t Columns, class Layout, class Combine>
    requires(Columns > 1)
[[nodiscard]] Tile<T, Rows, 1, Layout> reduce_rows(Holds<Layout> auto group, const Tile<T, Rows, Columns, Layout>& tile,
                                                   Combine combine) {
    return detail::reduce_lanes(group, detail::reduce_own(tile, combine), combine);
}

template <class T, std::uint32_t Rows, std::uint32_t Columns, class Layout>
[[nodiscard]] auto row_sum(Holds<Layout> auto group, const Tile<T, Rows, Columns, Layout>& tile) {
    return reduce_rows(group, tile, [](T a, T b) -> T { return a + b; });
}

/// Among floats, a NaN is passed over.
template <class T, std::uint32_t Rows, std::uint32_t Columns, class Layout>
[[nodiscard]] auto row_max(Holds<Layout> auto group, const Tile<T, Rows, Columns, Layout>& tile) {
    return reduce_rows(group, tile, [](T a, T b) -> T {
        if constexpr (std::is_integral_v<T> || sizeof(T) > sizeof(float)) {
            return a < b || a != a ? b : a;  // NOLINT(misc-redundant-expression)
        } else {
            return __builtin_fmaxf(a, b);
        }
    });
}

}  // namespace lanewise::tile
