#pragma once
// Copies between matrices of any layouts.

#include <lanewise/algo/matrix.hpp>
#include <lanewise/detail/algo/arguments.hpp>
#include <lanewise/result.hpp>
#include <lanewise/stream.hpp>
#include <lanewise/vec.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <tuple>

namespace lanewise::algo {

namespace detail {

template <std::size_t Bytes>
using WordOf = std::tuple_element_t<std::countr_zero(Bytes), std::tuple<std::uint8_t, std::uint16_t, std::uint32_t,
                                                                        Vec<std::uint32_t, 2>, Vec<std::uint32_t, 4>>>;

/// Converts each element. `to` may have more rows or columns, which become zeros. Compiled for each WordOf to itself,
/// and for the narrow factors to their sums.
template <class From, class To>
Result<void> copy_padded(const Stream& stream, const BufferSlice<From>& from, MatrixLayout from_layout,
                         const BufferSlice<To>& to, MatrixLayout to_layout);

template <class T>
Result<void> copy_padded(const Stream& stream, const Matrix<T>& from, const Matrix<T>& to) {
    using Word = WordOf<sizeof(T)>;
    return copy_padded(stream, LW_TRY(from.elements().template as<Word>()), from.layout(),
                       LW_TRY(to.elements().template as<Word>()), to.layout());
}

/// An error if two elements of an output are one.
Result<void> check_distinct(std::string_view operation, std::string_view name, const MatrixLayout& layout);

Result<void> check_transpose(const MatrixLayout& in, Region in_region, const MatrixLayout& out, Region out_region);

}  // namespace detail

/// `out` becomes the transpose of `in`, for each matrix of a batch. With `in.transposed()`, it is a plain copy from one
/// layout to another.
template <class T>
    requires(std::has_single_bit(sizeof(T)) && sizeof(T) <= 16)
[[nodiscard]] Result<void> transpose(const Stream& stream, const Matrix<T>& in, const Matrix<T>& out) {
    LW_TRY(detail::check_transpose(in.layout(), region_of(in.elements()), out.layout(), region_of(out.elements())));
    return detail::copy_padded(stream, in.transposed(), out);
}

}  // namespace lanewise::algo
