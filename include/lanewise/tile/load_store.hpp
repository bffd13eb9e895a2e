#pragma once
// Tiles to and from a view. What lies outside the view is masked, and is no fault. Every thread of the group must reach
// each call, with the same view and place.

#include <lanewise/detail/tile/plane.hpp>
#include <lanewise/group.hpp>
#include <lanewise/shaped_view.hpp>
#include <lanewise/tile/tile.hpp>

#include <cstdint>
#include <type_traits>

namespace lanewise::tile {

namespace detail {

template <class T>
Plane<T> plane_of(View<T, 2> view) {
    return Maker::unmake(view, [](T* first, const auto& layout, bool fits) {
        return Plane<T>{first, fits ? static_cast<std::uint32_t>(layout.extents[0]) : 0,
                        static_cast<std::uint32_t>(layout.extents[1]), layout.strides[0], layout.strides[1]};
    });
}

}  // namespace detail

/// The tile whose first element is `view[top, left]`, converted, with `fill` for what lies outside.
template <class Held, class T>
    requires detail::is_tile<Held>
[[nodiscard]] Held load(Holds<typename Held::Layout> auto /*group*/, View<T, 2> view, std::uint32_t top,
                        std::uint32_t left, typename Held::value_type fill = {}) {
    using Value = Held::value_type;
    Held tile = Held::filled(fill);
    detail::read(tile, detail::plane_of<const T>(view), top, left,
                 [](Value& own, T value) { own = static_cast<Value>(value); });
    return tile;
}

/// Writes `tile`, converted, from `view[top, left]` on.
template <class Held, class T>
    requires(detail::is_tile<Held> && !std::is_const_v<T>)
void store(Holds<typename Held::Layout> auto group, View<T, 2> view, std::uint32_t top, std::uint32_t left,
           const Held& tile) {
    detail::write(group, detail::plane_of(view), top, left, tile);
}

}  // namespace lanewise::tile
