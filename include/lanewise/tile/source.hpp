#pragma once
// Matrices whose blocks go straight to shared memory.

#include <lanewise/detail/arrangements.hpp>
#include <lanewise/detail/tensor_descriptor.hpp>
#include <lanewise/detail/tile/repeat.hpp>
#include <lanewise/shaped_buffer.hpp>
#include <lanewise/sm90/tensor_copy.hpp>

#include <cstddef>
#include <cstdint>

namespace lanewise::tile {

template <std::uint32_t Threads>
class Loader;

namespace detail {

/// What one tensor copy moves: this many rows of a Shared tile's panel.
inline constexpr std::uint32_t box_rows = 64;

/// Two dimensions that choose a matrix, its rows and its columns. Strides count elements; the columns' is 1.
struct Stack {
    std::uint32_t extents[4];
    std::uint64_t strides[3];
};

/// An error unless the rows are whole, aligned chunks of 16 bytes. All zeros on a device with no tensor copy engine.
Result<lanewise::detail::TensorDescriptor> describe_source(lanewise::detail::Region region, const Stack& stack,
                                                           std::uint32_t element_bytes);

}  // namespace detail

/// A kernel's view of a SourceBuffer. Whatever lies outside it loads as zero.
template <class T>
class Source {
public:
    Source() = default;

    [[nodiscard]] std::uint32_t rows() const { return stack_.extents[2]; }
    [[nodiscard]] std::uint32_t columns() const { return stack_.extents[3]; }

    /// Of an array with three, or four, dimensions: the matrix at these first indices.
    [[nodiscard]] Source matrix(std::uint32_t index) const { return matrix(0, index); }
    [[nodiscard]] Source matrix(std::uint32_t outer, std::uint32_t inner) const {
        Source chosen = *this;
        chosen.outer_ = outer;
        chosen.inner_ = inner;
        return chosen;
    }

private:
    template <std::uint32_t>
    friend class Loader;
    friend detail::Maker;
    Source(const T* first, sm90::Tensor<const T, 4> tensor, detail::Stack stack)
        : first_(first), tensor_(tensor), stack_(stack) {}

    const T* first_ = nullptr;
    sm90::Tensor<const T, 4> tensor_;
    detail::Stack stack_ = {};
    std::uint32_t outer_ = 0;
    std::uint32_t inner_ = 0;
};

namespace detail {

template <class T>
struct Stacked {
    using Element = T;
    using Readable = Source<T>;
    using Writable = lanewise::detail::NoView<lanewise::detail::Access::write>;
    using Own = lanewise::detail::NoView<lanewise::detail::Access::disjoint>;

    lanewise::detail::TensorDescriptor descriptor;
    Stack stack;

    [[nodiscard]] Source<T> whole(T* first, std::size_t /*count*/) const {
        return Maker::make<Source<T>>(first, Maker::make<sm90::Tensor<const T, 4>>(&descriptor), stack);
    }
};

}  // namespace detail

/// A kernel takes it as a `Source<T>`. It keeps its allocation alive.
template <class T>
using SourceBuffer = lanewise::detail::ArrangedBuffer<T, detail::Stacked<T>>;

namespace detail {

/// `stack` fits in `elements`.
template <class T>
Result<SourceBuffer<T>> source_over(const BufferSlice<T>& elements, const Stack& stack) {
    return SourceBuffer<T>(elements, {LW_TRY(describe_source(region_of(elements), stack, sizeof(T))), stack});
}

}  // namespace detail

/// The last two dimensions are a matrix's rows and columns. The array is not empty, no side reaches 2^31, and its
/// start, its strides and the length of a row are multiples of 16 bytes.
template <class T, std::size_t Rank>
    requires(Rank >= 2 && Rank <= 4 && (sizeof(T) == 1 || sizeof(T) == 2 || sizeof(T) == 4))
[[nodiscard]] Result<SourceBuffer<T>> source(const ShapedBuffer<T, Rank>& array) {
    detail::Stack stack{{1, 1, 1, 1}, {}};
    for (std::size_t dimension = 0; dimension < Rank; ++dimension) {
        stack.extents[4 - Rank + dimension] = array.arrangement().extents[dimension];
        if (dimension + 1 < Rank) stack.strides[4 - Rank + dimension] = array.arrangement().strides[dimension];
    }
    return detail::source_over(array.elements(), stack);
}

}  // namespace lanewise::tile
