#pragma once
// Sizes and places in several dimensions. The slowest comes first, as in a C array: rows, then columns.

#include <lanewise/view.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>

namespace lanewise {

namespace detail {

/// One number for each dimension. They are kept whole, so that one which is negative or too large fails its check.
template <std::size_t Rank>
struct Subscripts {
    static_assert(Rank > 0, "there is at least one dimension");

    template <Subscript... Values>
        requires(sizeof...(Values) == Rank)
    // NOLINTNEXTLINE(bugprone-signed-char-misuse): as above.
    constexpr Subscripts(Values... each) : values{static_cast<std::uint64_t>(each)...} {}
    constexpr Subscripts() = default;

    constexpr std::uint64_t operator[](std::size_t dimension) const { return values[dimension]; }
    friend constexpr bool operator==(const Subscripts&, const Subscripts&) = default;

    std::uint64_t values[Rank] = {};
};

/// Calls `visit(dimension)` with no loop, so that an array which it indexes stays in registers from the start.
template <std::size_t Rank, class Visit>
constexpr void each_dimension(Visit visit) {
    [&]<std::size_t... Dimensions>(std::index_sequence<Dimensions...>) {
        (visit(Dimensions), ...);
    }(std::make_index_sequence<Rank>{});
}

}  // namespace detail

/// The size of a launch or of a view: `Extent{rows, columns}`.
template <std::size_t Rank>
struct Extent : detail::Subscripts<Rank> {
    using detail::Subscripts<Rank>::Subscripts;

    /// The product of the sizes, or the largest number where that overflows.
    [[nodiscard]] constexpr std::uint64_t count() const {
        std::uint64_t product = 1;
        for (const std::uint64_t size : this->values) {
            if (__builtin_mul_overflow(product, size, &product)) product = UINT64_MAX;
        }
        return product;
    }
};

template <detail::Subscript... Sizes>
Extent(Sizes...) -> Extent<sizeof...(Sizes)>;

/// A thread's own place in a launch over an Extent: `const auto [y, x] = point;`.
/// Only the launcher makes one, and it cannot be changed.
template <std::size_t Rank>
class Point {
public:
    Point(const Point&) = default;
    Point& operator=(const Point&) = delete;

    std::uint32_t operator[](std::size_t dimension) const { return static_cast<std::uint32_t>(place_[dimension]); }
    template <std::size_t Dimension>
    [[nodiscard]] std::uint32_t get() const {
        return (*this)[Dimension];
    }
    /// The point's number, counted along each row in turn.
    [[nodiscard]] Index index() const { return detail::Maker::make<Index>(detail::lanewise_global_id()); }

private:
    friend detail::Maker;
    explicit Point(detail::Subscripts<Rank> place) : place_(place) {}
    detail::Subscripts<Rank> place_;
};

}  // namespace lanewise

template <std::size_t Rank>
struct std::tuple_size<lanewise::Point<Rank>> : std::integral_constant<std::size_t, Rank> {};
template <std::size_t Dimension, std::size_t Rank>
struct std::tuple_element<Dimension, lanewise::Point<Rank>> {
    using type = std::uint32_t;
};
