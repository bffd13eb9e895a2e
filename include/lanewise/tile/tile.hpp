#pragma once
// A block of values that a group's threads hold between them, in registers.

#include <lanewise/detail/placeholders.hpp>
#include <lanewise/detail/tile/repeat.hpp>
#include <lanewise/tile/team.hpp>

#include <bit>
#include <cstdint>
#include <type_traits>

namespace lanewise::tile {

// A layout says which thread holds which element. `lanes` consecutive threads share each row, and take turns along it
// with `run` elements each. The threads hold `band` rows, and then the next as many.

/// The layout of a tensor core's sums, which `mma` needs.
template <std::uint32_t Threads>
    requires(Threads % 32 == 0)
struct Fragments {
    static constexpr std::uint32_t threads = Threads;
    static constexpr std::uint32_t lanes = 4;
    static constexpr std::uint32_t run = 2;
    static constexpr std::uint32_t band = Threads / 2;

    static constexpr std::uint32_t row(std::uint32_t thread, std::uint32_t slot) {
        return slot / 2 * band + thread / 32 * 16 + slot % 2 * 8 + thread % 32 / 4;
    }
};

/// The layout for work along rows, whose loads and stores are as wide as can be.
template <std::uint32_t Threads, std::uint32_t Lanes = 32, std::uint32_t Run = 4>
    requires(Threads % 32 == 0 && Threads % Lanes == 0 && std::has_single_bit(Lanes) && std::has_single_bit(Run))
struct Stripes {
    static constexpr std::uint32_t threads = Threads;
    static constexpr std::uint32_t lanes = Lanes;
    static constexpr std::uint32_t run = Run;
    static constexpr std::uint32_t band = Threads / Lanes;

    static constexpr std::uint32_t row(std::uint32_t thread, std::uint32_t slot) {
        return slot * band + thread / Lanes;
    }
};

/// `Rows` by `Columns` values. A tile with one row, or one column, stands for as many copies as another tile needs.
template <class T, std::uint32_t Rows, std::uint32_t Columns, class Arrangement>
struct Tile {
    using value_type = T;
    using Layout = Arrangement;
    static_assert(Rows == 1 || Rows % Layout::band == 0, "a tile's rows are 1, or a multiple of its layout's band");
    static_assert(Columns == 1 || Columns % (Layout::lanes * Layout::run) == 0,
                  "a tile's columns are 1, or a multiple of its layout's lanes times run");

    static constexpr std::uint32_t rows = Rows;
    static constexpr std::uint32_t columns = Columns;
    static constexpr std::uint32_t own_rows = Rows == 1 ? 1 : Rows * Layout::lanes / Layout::threads;
    static constexpr std::uint32_t own_columns = Columns == 1 ? 1 : Columns / Layout::lanes;

    /// Where this thread's `own[i][j]` lies, in a tile that starts at `top` and `left`. The constant is added last, so
    /// that it ends up in an instruction and not in a register.
    static std::uint32_t row_of(std::uint32_t i, std::uint32_t top = 0) {
        return Rows == 1 ? top : top + Layout::row(detail::lanewise_local_id(), 0) + Layout::row(0, i);
    }
    static std::uint32_t column_of(std::uint32_t j, std::uint32_t left = 0) {
        if (Columns == 1) return left;
        const std::uint32_t first = left + detail::lanewise_local_id() % Layout::lanes * Layout::run;
        return first + (j / Layout::run * Layout::lanes * Layout::run + j % Layout::run);
    }

    [[nodiscard]] static Tile filled(T value) {
        Tile tile;
        detail::repeat<own_rows, own_columns>([&](std::uint32_t i, std::uint32_t j) { tile.own[i][j] = value; });
        return tile;
    }

    /// Calls `visit(element, row, column)` for each element that this thread holds.
    template <class Visit>
    void for_each(Visit visit) {
        detail::repeat<own_rows, own_columns>(
            [&](std::uint32_t i, std::uint32_t j) { visit(own[i][j], row_of(i), column_of(j)); });
    }

    T own[own_rows][own_columns];
};

namespace detail {

template <class T>
inline constexpr bool is_tile = false;
template <class T, std::uint32_t Rows, std::uint32_t Columns, class Layout>
inline constexpr bool is_tile<Tile<T, Rows, Columns, Layout>> = true;

/// The shape and layout that some operands have together; `void` while none is a tile.
template <class... Operands>
struct Joint {
    using Layout = void;
    static constexpr std::uint32_t rows = 1;
    static constexpr std::uint32_t columns = 1;
};
template <class Scalar, class... Rest>
struct Joint<Scalar, Rest...> : Joint<Rest...> {};
template <class T, std::uint32_t Rows, std::uint32_t Columns, class Own, class... Rest>
struct Joint<Tile<T, Rows, Columns, Own>, Rest...> {
    using Others = Joint<Rest...>;
    static_assert(std::is_void_v<typename Others::Layout> || std::is_same_v<typename Others::Layout, Own>,
                  "the tiles have different layouts");
    static_assert(Rows == 1 || Others::rows == 1 || Rows == Others::rows, "the tiles have different numbers of rows");
    static_assert(Columns == 1 || Others::columns == 1 || Columns == Others::columns,
                  "the tiles have different numbers of columns");
    using Layout = Own;
    static constexpr std::uint32_t rows = Rows == 1 ? Others::rows : Rows;
    static constexpr std::uint32_t columns = Columns == 1 ? Others::columns : Columns;
};

template <class Operand>
auto element_of(const Operand& operand, [[maybe_unused]] std::uint32_t i, [[maybe_unused]] std::uint32_t j) {
    if constexpr (is_tile<Operand>) {
        return operand.own[Operand::rows == 1 ? 0 : i][Operand::columns == 1 ? 0 : j];
    } else {
        return operand;
    }
}

template <class... Operands>
concept HasTile = (is_tile<Operands> || ...);

}  // namespace detail

/// The tile of `function(elements...)`. Each operand is a tile, or one value for all elements.
template <class Function, class... Operands>
    requires detail::HasTile<Operands...>
[[nodiscard]] auto map(Function function, const Operands&... operands) {
    using Shape = detail::Joint<Operands...>;
    using Mapped = Tile<decltype(function(detail::element_of(operands, 0, 0)...)), Shape::rows, Shape::columns,
                        typename Shape::Layout>;
    Mapped mapped;
    detail::repeat<Mapped::own_rows, Mapped::own_columns>(
        [&](std::uint32_t i, std::uint32_t j) { mapped.own[i][j] = function(detail::element_of(operands, i, j)...); });
    return mapped;
}

template <class A, class B>
    requires detail::HasTile<A, B>
[[nodiscard]] auto operator+(const A& a, const B& b) {
    return map([](auto x, auto y) { return x + y; }, a, b);
}
template <class A, class B>
    requires detail::HasTile<A, B>
[[nodiscard]] auto operator-(const A& a, const B& b) {
    return map([](auto x, auto y) { return x - y; }, a, b);
}
template <class A, class B>
    requires detail::HasTile<A, B>
[[nodiscard]] auto operator*(const A& a, const B& b) {
    return map([](auto x, auto y) { return x * y; }, a, b);
}
template <class A, class B>
    requires detail::HasTile<A, B>
[[nodiscard]] auto operator/(const A& a, const B& b) {
    return map([](auto x, auto y) { return x / y; }, a, b);
}

}  // namespace lanewise::tile
