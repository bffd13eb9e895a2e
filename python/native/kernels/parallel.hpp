#pragma once
// The algorithms that are templates, for the types that Python has. Each buffer holds its elements with no gaps.

#include <lanewise/algo/matrix.hpp>

#include "native/kernels/elementwise.hpp"

namespace lanewise::python {

/// For `T` of `float`, `double` and `std::int64_t`. `operation` is add, multiply, minimum or maximum.
template <class T>
struct Folds {
    /// With no `offsets`, of all elements.
    static Result<void> reduce(const Stream& stream, Operation operation, const BufferSlice<T>& in,
                               const BufferSlice<std::uint32_t>* offsets, const BufferSlice<T>& out);
    static Result<void> running_sum(const Stream& stream, const BufferSlice<T>& in, const BufferSlice<T>& out);
};

// These only move elements, so their size is all that matters.
Result<void> select_flagged(const Stream& stream, DType type, const Bytes& in, const BufferSlice<std::uint8_t>& flags,
                            const Bytes& out, const BufferSlice<std::uint64_t>& count);
Result<void> gather(const Stream& stream, DType type, const Bytes& in, const BufferSlice<std::int64_t>& indices,
                    const Bytes& out);

/// For keys of 32 and 64 bits. With `gives_order`, `out` gets indices of 32 bits.
Result<void> sort(const Stream& stream, DType type, const Bytes& in, const Bytes& out, bool gives_order,
                  bool descending);
Result<void> histogram(const Stream& stream, const BufferSlice<float>& in, const BufferSlice<std::uint32_t>& counts,
                       float lower, float upper);
Result<void> count_up(const Stream& stream, const BufferSlice<std::int64_t>& out);
/// A thread for each element: the library has no fast product of doubles.
Result<void> multiply_doubles(const Stream& stream, const algo::Matrix<double>& a, const algo::Matrix<double>& b,
                              const algo::Matrix<double>& c);

}  // namespace lanewise::python
