#pragma once
// How a kernel sees a matrix, an image or a volume.

#include <lanewise/detail/checked_iterator.hpp>
#include <lanewise/detail/placeholders.hpp>
#include <lanewise/extent.hpp>
#include <lanewise/view.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace lanewise {

namespace detail {

/// Where a view's elements lie, from its first. Each number is below 2^32; were it kept in 32 bits, the host's calling
/// convention would pack two into one register, and hide their ranges from the optimiser.
template <std::size_t Rank>
struct Strided {
    std::uint64_t extents[Rank];
    std::uint64_t strides[Rank];  ///< In elements.

    /// Sets `packed` to `extent` with no gaps. False if it needs more than `count` elements, or a number beyond 32
    /// bits.
    static constexpr bool pack(Extent<Rank> extent, std::uint64_t count, Strided& packed) {
        std::uint64_t stride = 1;
        bool fits = true;
        each_dimension<Rank>([&](std::size_t from_last) {
            const std::size_t dimension = Rank - 1 - from_last;
            fits &= (extent[dimension] | stride) <= UINT32_MAX;
            packed.extents[dimension] = static_cast<std::uint32_t>(extent[dimension]);
            packed.strides[dimension] = static_cast<std::uint32_t>(stride);
            stride = packed.extents[dimension] * packed.strides[dimension];
        });
        return fits && stride <= count;
    }

    [[nodiscard]] constexpr bool contains(Subscripts<Rank> place) const {
        bool inside = true;
        each_dimension<Rank>([&](std::size_t dimension) { inside &= place[dimension] < extents[dimension]; });
        return inside;
    }

    [[nodiscard]] constexpr bool contains(Subscripts<Rank> origin, Extent<Rank> size) const {
        bool inside = true;
        each_dimension<Rank>([&](std::size_t dimension) {
            inside &= (origin[dimension] | size[dimension]) <= UINT32_MAX;
            inside &= origin[dimension] + size[dimension] <= extents[dimension];
        });
        return inside;
    }

    /// It means nothing for a place beyond the extents.
    [[nodiscard]] constexpr std::uint64_t offset(Subscripts<Rank> place) const {
        std::uint64_t sum = 0;
        each_dimension<Rank>([&](std::size_t dimension) { sum += place[dimension] * strides[dimension]; });
        return sum;
    }

    [[nodiscard]] constexpr Strided resized(Extent<Rank> size) const {
        Strided part = *this;
        each_dimension<Rank>(
            [&](std::size_t dimension) { part.extents[dimension] = static_cast<std::uint32_t>(size[dimension]); });
        return part;
    }

    [[nodiscard]] constexpr Extent<Rank> extent() const {
        Extent<Rank> size;
        each_dimension<Rank>([&](std::size_t dimension) { size.values[dimension] = extents[dimension]; });
        return size;
    }
};

template <std::size_t Rank>
Subscripts<Rank> place_of(Point<Rank> point) {
    Subscripts<Rank> place;
    each_dimension<Rank>([&](std::size_t dimension) { place.values[dimension] = point[dimension]; });
    return place;
}
inline Subscripts<1> place_of(Index index) { return {index}; }

}  // namespace detail

/// A view with `Rank` dimensions, each checked on its own: `matrix[y, x]`. A bad index is as in a Slice.
///
/// `block`, `row` and `column` check once. The part that they give has just the extent asked for, so the compiler drops
/// the check of any index that a loop keeps below it. A part that does not fit is a fault; all its loads give zero, and
/// its stores are dropped.
template <class T, std::size_t Rank>
class View {
public:
    View() = default;
    template <class Writable>
        requires(std::is_const_v<T> && std::same_as<Writable, std::remove_const_t<T>>)
    View(View<Writable, Rank> other) : data_(other.data_), layout_(other.layout_), fits_(other.fits_) {}

    template <detail::Subscript... Indices>
        requires(sizeof...(Indices) == Rank)
    T& operator[](Indices... indices) const {
        return at({indices...});
    }
    T& operator[](Point<Rank> point) const { return at(detail::place_of(point)); }

    [[nodiscard]] Extent<Rank> extent() const { return layout_.extent(); }
    [[nodiscard]] std::uint32_t extent(std::size_t dimension) const {
        return static_cast<std::uint32_t>(layout_.extents[dimension]);
    }

    /// Whether each index is below its extent. One that is negative, or has wrapped below zero, is not.
    template <detail::Subscript... Indices>
        requires(sizeof...(Indices) == Rank)
    [[nodiscard]] bool contains(Indices... indices) const {
        return layout_.contains({indices...});
    }

    /// `matrix.block({top, left}, {height, width})`.
    [[nodiscard]] View block(detail::Subscripts<Rank> origin, Extent<Rank> size) const {
        const bool fits = fits_ & layout_.contains(origin, size);
        detail::lanewise_require(fits, "a block is out of range");
        return {data_ + layout_.offset(origin), layout_.resized(size), fits};
    }

    /// The part whose first, or last, index is `index`.
    [[nodiscard]] auto row(detail::Subscript auto index) const
        requires(Rank > 1)
    {
        return section<0>({index}, "a row is out of range");
    }
    [[nodiscard]] auto column(detail::Subscript auto index) const
        requires(Rank > 1)
    {
        return section<Rank - 1>({index}, "a column is out of range");
    }

    /// The same elements with the dimensions in reverse order.
    [[nodiscard]] View transposed() const {
        View reversed = *this;
        detail::each_dimension<Rank>([&](std::size_t dimension) {
            reversed.layout_.extents[dimension] = layout_.extents[Rank - 1 - dimension];
            reversed.layout_.strides[dimension] = layout_.strides[Rank - 1 - dimension];
        });
        return reversed;
    }

    // One dimension makes a range.
    [[nodiscard]] std::size_t size() const
        requires(Rank == 1)
    {
        return extent(0);
    }
    [[nodiscard]] auto begin() const
        requires(Rank == 1)
    {
        return detail::CheckedIterator<View, T>(*this, 0);
    }
    [[nodiscard]] auto end() const
        requires(Rank == 1)
    {
        return begin() + extent(0);
    }

private:
    template <class, std::size_t>
    friend class View;
    friend detail::Maker;
    View(T* data, detail::Strided<Rank> layout, bool fits) : data_(data), layout_(layout), fits_(fits) {}

    [[nodiscard]] T& at(detail::Subscripts<Rank> place) const {
        const void* element = data_ + layout_.offset(place);
        return *static_cast<T*>(detail::lanewise_checked(element, fits_ & layout_.contains(place), sizeof(T)));
    }

    template <std::size_t Fixed>
    [[nodiscard]] auto section(detail::Subscripts<1> index, const char* what) const {
        const bool fits = fits_ & (index[0] < layout_.extents[Fixed]);
        detail::lanewise_require(fits, what);
        detail::Strided<Rank - 1> rest{};
        detail::each_dimension<Rank - 1>([&](std::size_t dimension) {
            rest.extents[dimension] = layout_.extents[dimension + (Fixed == 0 ? 1 : 0)];
            rest.strides[dimension] = layout_.strides[dimension + (Fixed == 0 ? 1 : 0)];
        });
        return View<T, Rank - 1>(data_ + index[0] * layout_.strides[Fixed], rest, fits);
    }

    T* data_ = nullptr;
    detail::Strided<Rank> layout_ = {};
    bool fits_ = true;
};

/// The start of a slice, such as a group's shared array, as rows with no gaps. A slice that is too short is a fault.
template <class T, std::size_t Rank>
[[nodiscard]] View<T, Rank> shaped(Slice<T> elements, Extent<Rank> extent) {
    detail::Strided<Rank> layout{};
    const bool fits = detail::Strided<Rank>::pack(extent, elements.size(), layout);
    detail::lanewise_require(fits, "a slice is too short for the extent that it is given");
    return detail::Maker::make<View<T, Rank>>(elements.unchecked().data(), layout, fits);
}

}  // namespace lanewise
