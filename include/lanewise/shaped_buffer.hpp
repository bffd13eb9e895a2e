#pragma once
// Buffers with a shape, and buffers dealt out to a launch's threads. Each keeps its allocation alive.

#include <lanewise/buffer.hpp>
#include <lanewise/detail/arrangements.hpp>
#include <lanewise/extent.hpp>
#include <lanewise/result.hpp>
#include <lanewise/shaped_view.hpp>

#include <cstddef>
#include <cstdint>
#include <expected>
#include <span>
#include <utility>

namespace lanewise {

namespace detail {

using Numbers = std::span<const std::uint64_t>;

std::unexpected<Error> shape_does_not_fit(Numbers extent, std::size_t elements);
std::unexpected<Error> block_does_not_fit(Numbers origin, Numbers size, Numbers extent);
std::unexpected<Error> part_is_empty(const char* operation, Numbers size);

constexpr std::uint64_t parts_in(std::uint64_t whole, std::uint64_t part) {
    return whole / part + (whole % part != 0 ? 1 : 0);
}

/// What the types below have in common: to a launch, each is a range of a buffer and a way to arrange it.
template <class T, class Structure>
class ArrangedBuffer {
public:
    using value_type = T;
    using Arrangement = Structure;

    ArrangedBuffer() = default;
    ArrangedBuffer(BufferSlice<T> elements, Arrangement arrangement)
        : elements_(std::move(elements)), arrangement_(arrangement) {}

    /// From the first element to the last, with whatever lies between the rows. Overlap is judged by this range.
    [[nodiscard]] const BufferSlice<T>& elements() const { return elements_; }
    [[nodiscard]] const Arrangement& arrangement() const { return arrangement_; }
    friend Region region_of(const ArrangedBuffer& buffer) { return region_of(buffer.elements_); }

private:
    BufferSlice<T> elements_;
    Arrangement arrangement_ = {};
};

}  // namespace detail

/// A buffer with `Rank` dimensions. A kernel takes it as a `View<const T, Rank>`, a `View<T, Rank>` or a `Disjoint<T>`.
template <class T, std::size_t Rank>
class ShapedBuffer : public detail::ArrangedBuffer<T, detail::Shaped<T, Rank>> {
public:
    ShapedBuffer() = default;

    [[nodiscard]] Extent<Rank> extent() const { return this->arrangement().layout().extent(); }
    /// The largest launch that can take it as a Disjoint.
    [[nodiscard]] Extent<Rank> owners() const { return extent(); }

    /// `matrix.block({top, left}, {height, width})`.
    [[nodiscard]] Result<ShapedBuffer> block(detail::Subscripts<Rank> origin, Extent<Rank> size) const {
        const detail::Strided<Rank> layout = this->arrangement().layout();
        if (!layout.contains(origin, size))
            return detail::block_does_not_fit(origin.values, size.values, extent().values);
        if (size.count() == 0) return ShapedBuffer(LW_TRY(this->elements().slice(0, 0)), layout.resized(size));
        detail::Subscripts<Rank> last = size;
        for (std::uint64_t& index : last.values) --index;
        return ShapedBuffer(LW_TRY(this->elements().slice(layout.offset(origin), layout.offset(last) + 1)),
                            layout.resized(size));
    }

private:
    friend detail::Maker;
    ShapedBuffer(BufferSlice<T> elements, detail::Strided<Rank> layout)
        : ShapedBuffer::ArrangedBuffer(std::move(elements), detail::Shaped<T, Rank>(layout)) {}
};

/// The start of a buffer, as rows with no gaps.
template <class T, std::size_t Rank>
[[nodiscard]] Result<ShapedBuffer<T, Rank>> shaped(const BufferSlice<T>& buffer, Extent<Rank> extent) {
    detail::Strided<Rank> layout{};
    if (!detail::Strided<Rank>::pack(extent, buffer.size(), layout)) {
        return detail::shape_does_not_fit(extent.values, buffer.size());
    }
    return detail::Maker::make<ShapedBuffer<T, Rank>>(LW_TRY(buffer.slice(0, extent.count())), layout);
}

/// A buffer cut into runs, one for each thread. A kernel takes it as a `Disjoint<Slice<T>>`.
template <class T>
class Chunks : public detail::ArrangedBuffer<T, detail::Chunked<T>> {
public:
    Chunks() = default;
    /// The largest launch that can take it.
    [[nodiscard]] Extent<1> owners() const { return {this->arrangement().chunks}; }

private:
    friend detail::Maker;
    Chunks(BufferSlice<T> elements, detail::Chunked<T> chunks) : Chunks::ArrangedBuffer(std::move(elements), chunks) {}
};

/// Runs of `length` elements; the last may be shorter.
template <class T>
[[nodiscard]] Result<Chunks<T>> chunks(const BufferSlice<T>& buffer, std::uint64_t length) {
    if (length == 0) return detail::part_is_empty("chunks", {&length, 1});
    return detail::Maker::make<Chunks<T>>(buffer, detail::Chunked<T>{length, detail::parts_in(buffer.size(), length)});
}

/// A shaped buffer cut into blocks, one for each thread. A kernel takes it as a `Disjoint<View<T, Rank>>`.
template <class T, std::size_t Rank>
class Tiles : public detail::ArrangedBuffer<T, detail::Tiled<T, Rank>> {
public:
    Tiles() = default;
    /// The largest launch that can take it.
    [[nodiscard]] Extent<Rank> owners() const { return owners_; }

private:
    friend detail::Maker;
    Tiles(BufferSlice<T> elements, detail::Tiled<T, Rank> tiles, Extent<Rank> owners)
        : Tiles::ArrangedBuffer(std::move(elements), tiles), owners_(owners) {}
    Extent<Rank> owners_;
};

/// Blocks of `size`; those at the far edges may be smaller.
template <class T, std::size_t Rank>
[[nodiscard]] Result<Tiles<T, Rank>> tiles(const ShapedBuffer<T, Rank>& buffer, Extent<Rank> size) {
    if (size.count() == 0) return detail::part_is_empty("tiles", size.values);
    detail::Tiled<T, Rank> tiled{buffer.arrangement(), {}, 0};
    Extent<Rank> owners;
    for (std::size_t dimension = 0; dimension < Rank; ++dimension) {
        tiled.tile[dimension] = size[dimension] < UINT32_MAX ? static_cast<std::uint32_t>(size[dimension]) : UINT32_MAX;
        owners.values[dimension] = detail::parts_in(buffer.extent()[dimension], size[dimension]);
    }
    tiled.tiles = owners.count();
    return detail::Maker::make<Tiles<T, Rank>>(buffer.elements(), tiled, owners);
}

}  // namespace lanewise
