#pragma once
// A block of values in shared memory, laid out as tensor cores and the tensor copy engine want it.

#include <lanewise/detail/placeholders.hpp>
#include <lanewise/detail/tile/repeat.hpp>
#include <lanewise/group.hpp>
#include <lanewise/sm90/barrier.hpp>
#include <lanewise/target.hpp>
#include <lanewise/tile/tile.hpp>

#include <bit>
#include <cstdint>

namespace lanewise::tile {

namespace detail {

inline constexpr std::uint32_t chunk_bytes = 16;
inline constexpr std::uint32_t panel_bytes = 128;

/// Ends a group's writes to Shared tiles.
void publish(auto group) {
    if (target::has(target::Feature::sm_90a)) sm90::fence_for_async();
    group.barrier();
}

}  // namespace detail

/// The columns are cut into panels of 128 bytes, which follow each other. Within a panel, row `r` holds its chunk `c`
/// of 16 bytes in place `c ^ r % 8`, so that neither a row nor a column of chunks meets a bank twice.
template <class T, std::uint32_t Rows, std::uint32_t Columns>
struct alignas(1024) Shared {
    static_assert(std::has_single_bit(sizeof(T)) && sizeof(T) <= 4, "an element has 1, 2 or 4 bytes");
    static_assert(Rows % 8 == 0, "a shared tile's rows are a multiple of 8");
    static_assert(Columns * sizeof(T) % detail::panel_bytes == 0, "a shared tile's row is a multiple of 128 bytes");

    using value_type = T;
    static constexpr std::uint32_t rows = Rows;
    static constexpr std::uint32_t columns = Columns;
    static constexpr std::uint32_t chunk = detail::chunk_bytes / sizeof(T);
    static constexpr std::uint32_t panel = detail::panel_bytes / sizeof(T);

    static constexpr std::uint32_t place_of(std::uint32_t row, std::uint32_t column) {
        return (column / panel * Rows + row) * panel + ((column % panel) ^ (row % 8 * chunk));
    }

    /// A bad index is as in a Slice.
    const T& operator[](std::uint32_t row, std::uint32_t column) const {
        return *static_cast<const T*>(lanewise::detail::lanewise_checked(&elements[place_of(row, column)],
                                                                         (row < Rows) & (column < Columns), sizeof(T)));
    }

    T elements[Rows * Columns];
};

/// A Shared tile, or a struct of them, not initialised. As with Group::shared, there is one for each call path.
template <class Storage>
[[nodiscard]] Storage& shared(auto group) {
    return *group.template shared<Storage, 1>().unchecked().data();
}

/// Writes `tile`, converted, between two barriers.
template <class T, class From, std::uint32_t Rows, std::uint32_t Columns, class Layout>
void store(Holds<Layout> auto group, Shared<T, Rows, Columns>& to, const Tile<From, Rows, Columns, Layout>& tile) {
    group.barrier();
    detail::repeat<tile.own_rows, tile.own_columns>([&](std::uint32_t i, std::uint32_t j) {
        to.elements[to.place_of(tile.row_of(i), tile.column_of(j))] = static_cast<T>(tile.own[i][j]);
    });
    detail::publish(group);
}

}  // namespace lanewise::tile
