#pragma once
// The operands of dense algebra.

#include <lanewise/buffer.hpp>
#include <lanewise/extent.hpp>
#include <lanewise/result.hpp>
#include <lanewise/shaped_buffer.hpp>

#include <cstdint>
#include <utility>

namespace lanewise::algo {

/// Where the elements of a batch of matrices lie. Strides count elements.
struct MatrixLayout {
    std::uint32_t rows = 0;
    std::uint32_t columns = 0;
    std::uint64_t row_stride = 0;
    std::uint64_t column_stride = 1;
    std::uint32_t batches = 1;
    std::uint64_t batch_stride = 0;

    [[nodiscard]] constexpr std::uint64_t offset(std::uint32_t batch, std::uint32_t row, std::uint32_t column) const {
        return batch * batch_stride + row * row_stride + column * column_stride;
    }
    [[nodiscard]] constexpr bool empty() const { return rows == 0 || columns == 0 || batches == 0; }
    [[nodiscard]] constexpr MatrixLayout transposed() const {
        return {columns, rows, column_stride, row_stride, batches, batch_stride};
    }
};

namespace detail {

/// How many elements lie from the first to the last. An error if that is more than `available`.
Result<std::uint64_t> span_of(const MatrixLayout& layout, std::uint64_t available);

}  // namespace detail

/// A matrix, or a batch of them, with any strides. It keeps its allocation alive.
template <class T>
class Matrix {
public:
    using value_type = T;

    Matrix() = default;
    Matrix(const ShapedBuffer<T, 2>& shaped) : elements_(shaped.elements()) {
        const auto& shape = shaped.arrangement();
        layout_ = {shape.extents[0], shape.extents[1], shape.strides[0]};
    }
    /// The first dimension counts the batch.
    Matrix(const ShapedBuffer<T, 3>& shaped) : elements_(shaped.elements()) {
        const auto& shape = shaped.arrangement();
        layout_ = {shape.extents[1], shape.extents[2], shape.strides[1], 1, shape.extents[0], shape.strides[0]};
    }

    /// The start of `buffer`, laid out so.
    [[nodiscard]] static Result<Matrix> over(const BufferSlice<T>& buffer, const MatrixLayout& layout) {
        return Matrix(LW_TRY(buffer.slice(0, LW_TRY(detail::span_of(layout, buffer.size())))), layout);
    }

    [[nodiscard]] const MatrixLayout& layout() const { return layout_; }
    /// From the first element to the last, with whatever lies between. Overlap is judged by this range.
    [[nodiscard]] const BufferSlice<T>& elements() const { return elements_; }
    /// The same elements, with rows and columns swapped. Nothing is copied.
    [[nodiscard]] Matrix transposed() const { return Matrix(elements_, layout_.transposed()); }

private:
    Matrix(BufferSlice<T> elements, const MatrixLayout& layout) : elements_(std::move(elements)), layout_(layout) {}

    BufferSlice<T> elements_;
    MatrixLayout layout_;
};

/// The start of a buffer, as rows with no gaps: `matrix(buffer, Extent{rows, columns})`, or
/// `Extent{batches, rows, columns}`.
template <class T, std::size_t Rank>
    requires(Rank == 2 || Rank == 3)
[[nodiscard]] Result<Matrix<T>> matrix(const BufferSlice<T>& buffer, Extent<Rank> extent) {
    return Matrix<T>(LW_TRY(shaped(buffer, extent)));
}

template <class T>
[[nodiscard]] Result<Matrix<T>> matrix(const BufferSlice<T>& buffer, const MatrixLayout& layout) {
    return Matrix<T>::over(buffer, layout);
}

}  // namespace lanewise::algo
