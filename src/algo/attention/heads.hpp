#pragma once
// An array as a list of matrices: one for each head of each batch, with a row for each position.

#include <lanewise/detail/tile/plane.hpp>
#include <lanewise/shaped_buffer.hpp>

#include <cstdint>

namespace lanewise::algo::detail {

/// Strides count elements.
struct HeadLayout {
    std::uint32_t batches;
    std::uint32_t heads;
    std::uint32_t rows;
    std::uint32_t size;
    std::uint64_t batch_stride;
    std::uint64_t head_stride;
    std::uint64_t row_stride;

    [[nodiscard]] std::uint32_t count() const { return batches * heads; }
};

/// A kernel's unchecked view.
template <class T>
struct Heads {
    T* first;
    HeadLayout layout;

    tile::detail::Plane<T> operator[](std::uint32_t head) const {
        return {first + head / layout.heads * layout.batch_stride + head % layout.heads * layout.head_stride,
                layout.rows, layout.size, layout.row_stride, 1};
    }
};

template <class T>
struct HeadArrangement {
    using Element = T;
    using Readable = Heads<const T>;
    using Writable = Heads<T>;
    using Own = lanewise::detail::NoView<lanewise::detail::Access::disjoint>;

    struct Whole : Heads<T> {
        operator Heads<const T>() const { return {this->first, this->layout}; }
    };
    [[nodiscard]] Whole whole(T* first, std::size_t /*count*/) const { return {{first, layout}}; }

    HeadLayout layout;
};

/// What a kernel takes as Heads.
template <class T>
using HeadBuffer = lanewise::detail::ArrangedBuffer<T, HeadArrangement<T>>;

template <class T>
const HeadLayout& layout_of(const HeadBuffer<T>& array) {
    return array.arrangement().layout;
}

/// Whether each row is whole chunks of 16 bytes, at a multiple of 16.
template <class T>
bool has_aligned_rows(const HeadBuffer<T>& array) {
    const HeadLayout& layout = layout_of(array);
    return array.elements().is_aligned_to(16) &&
           (layout.size | layout.batch_stride | layout.head_stride | layout.row_stride) * sizeof(T) % 16 == 0;
}

}  // namespace lanewise::algo::detail
