#pragma once
// Products of a sparse matrix. Their time depends on the counts of rows and entries, not on how the entries fall
// among the rows.

#include <lanewise/algo/matrix.hpp>
#include <lanewise/algo/scaling.hpp>
#include <lanewise/buffer.hpp>
#include <lanewise/result.hpp>
#include <lanewise/stream.hpp>

#include <concepts>
#include <cstdint>

namespace lanewise::algo {

/// Compressed sparse rows. Row `r` has the entries from `row_offsets[r]` up to `row_offsets[r + 1]`, in any order; two
/// in one column add up. An offset below the one before it or beyond the entries, or a column out of range, is a fault.
template <class Offset = std::uint32_t>
    requires(std::same_as<Offset, std::uint32_t> || std::same_as<Offset, std::uint64_t>)
struct CsrMatrix {
    std::uint32_t rows = 0;
    std::uint32_t columns = 0;
    BufferSlice<Offset> row_offsets;
    BufferSlice<std::uint32_t> column_indices;
    BufferSlice<float> values;
};

/// y = alpha a x + beta y.
template <class Offset>
[[nodiscard]] Result<void> spmv(const Stream& stream, const CsrMatrix<Offset>& a, const BufferSlice<float>& x,
                                const BufferSlice<float>& y, Scaling scaling = {});

/// c = alpha a b + beta c. `b` and `c` have any strides, and are not batches.
template <class Offset>
[[nodiscard]] Result<void> spmm(const Stream& stream, const CsrMatrix<Offset>& a, const Matrix<float>& b,
                                const Matrix<float>& c, Scaling scaling = {});

}  // namespace lanewise::algo
