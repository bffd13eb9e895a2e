#pragma once
// What each shape of launch gives a thread.

#include <lanewise/detail/placeholders.hpp>
#include <lanewise/extent.hpp>
#include <lanewise/group.hpp>
#include <lanewise/view.hpp>

#include <cstddef>
#include <cstdint>

namespace lanewise::detail {

/// A field that takes no room in an argument block.
struct Nothing {};

/// Divides by a number that the host knew, with one multiplication (Granlund and Montgomery's method).
class Divisor {
public:
    constexpr Divisor() = default;
    constexpr explicit Divisor(std::uint32_t value) : value_(value) {
        if (value < 2) return;
        const auto bits = static_cast<std::uint32_t>(32 - __builtin_clz(value - 1));
        factor_ = static_cast<std::uint32_t>((((std::uint64_t{1} << bits) - value) << 32) / value + 1);
        first_shift_ = 1;
        second_shift_ = bits - 1;
    }

    [[nodiscard]] constexpr std::uint32_t value() const { return value_; }
    [[nodiscard]] constexpr std::uint32_t divide(std::uint32_t number) const {
        const auto high = static_cast<std::uint32_t>(std::uint64_t{number} * factor_ >> 32);
        return (high + ((number - high) >> first_shift_)) >> second_shift_;
    }

private:
    std::uint32_t value_ = 1;
    std::uint32_t factor_ = 0;
    std::uint32_t first_shift_ = 0;
    std::uint32_t second_shift_ = 0;
};

/// `Grid` is what the argument block holds of the shape. `sizes_against` gives the launch's size in the terms of a
/// Disjoint's owners.
template <class Shape>
struct Threads;

template <>
struct Threads<std::uint64_t> {
    using Thread = Index;
    using Grid = Nothing;
    static constexpr std::uint32_t group_size = 0;

    static std::uint64_t count(std::uint64_t indices) { return indices; }
    static std::size_t shared_bytes(std::uint64_t /*indices*/) { return 0; }
    static Index this_thread(const Grid& /*grid*/) { return Maker::make<Index>(lanewise_global_id()); }

    template <class Arrangement>
    static Extent<1> sizes_against(std::uint64_t indices, const Arrangement& /*arrangement*/) {
        static_assert(Arrangement::rank <= 1, "a shaped Disjoint needs a launch over an Extent of the same rank");
        return {indices};
    }
};

template <std::uint32_t N>
struct Threads<Groups<N>> {
    using Thread = Group<N>;
    using Grid = Nothing;
    static constexpr std::uint32_t group_size = N;

    static std::uint64_t count(Groups<N> groups) { return groups.count; }
    static std::size_t shared_bytes(Groups<N> groups) { return groups.shared_bytes; }
    static Group<N> this_thread(const Grid& /*grid*/) { return Maker::make<Group<N>>(); }
};

/// A launch over indices that counts along the rows, so that neighbouring threads reach neighbouring elements.
template <std::size_t Rank>
struct Threads<Extent<Rank>> {
    using Thread = Point<Rank>;
    struct Grid {
        /// A size is cut short only in a launch that is refused, or empty.
        explicit Grid(Extent<Rank> extent) {
            each_dimension<Rank>([&](std::size_t dimension) {
                sizes[dimension] = Divisor(static_cast<std::uint32_t>(extent[dimension]));
            });
        }
        Divisor sizes[Rank];
    };
    static constexpr std::uint32_t group_size = 0;

    static std::uint64_t count(Extent<Rank> extent) { return extent.count(); }
    static std::size_t shared_bytes(Extent<Rank> /*extent*/) { return 0; }

    static Point<Rank> this_thread(const Grid& grid) {
        Subscripts<Rank> place;
        std::uint32_t rest = lanewise_global_id();
        each_dimension<Rank - 1>([&](std::size_t from_last) {
            const Divisor& size = grid.sizes[Rank - 1 - from_last];
            const std::uint32_t quotient = size.divide(rest);
            place.values[Rank - 1 - from_last] = rest - quotient * size.value();
            rest = quotient;
        });
        place.values[0] = rest;
        return Maker::make<Point<Rank>>(place);
    }

    template <class Arrangement>
    static auto sizes_against(Extent<Rank> extent, const Arrangement& /*arrangement*/) {
        if constexpr (Arrangement::rank == 0) {
            return Extent<1>{extent.count()};
        } else {
            static_assert(Arrangement::rank == Rank,
                          "a shaped Disjoint needs a launch over an Extent of the same rank");
            return extent;
        }
    }
};

template <class Shape>
concept LaunchShape = __is_class(Shape) && requires { typename Threads<Shape>::Thread; };

}  // namespace lanewise::detail
