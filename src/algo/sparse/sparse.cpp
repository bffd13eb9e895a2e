#include <lanewise/algo/sparse.hpp>

#include "algo/sparse/multiply_tile.hpp"
#include "algo/sparse/products.hpp"
#include "algo/sparse/tuning.hpp"

#include <lanewise/detail/algo/arguments.hpp>
#include <lanewise/detail/algo/segments/reduce.hpp>

namespace lanewise::algo {
namespace detail {
namespace {

constexpr std::uint32_t quad_width = 4;

template <class Offset>
Result<Segments> rows_of(std::string_view operation, const CsrMatrix<Offset>& a, NamedRegion output) {
    if (a.row_offsets.size() != std::uint64_t{a.rows} + 1) {
        return shape_mismatch(operation, {"a", {{a.rows, a.columns}}}, {"row_offsets", {{a.row_offsets.size()}}},
                              "there must be one more offset than there are rows");
    }
    LW_TRY(
        check_same_shape(operation, {"column_indices", {{a.column_indices.size()}}}, {"values", {{a.values.size()}}}));
    LW_TRY(check_apart(operation, output,
                       {{"row_offsets", region_of(a.row_offsets)},
                        {"column_indices", region_of(a.column_indices)},
                        {"values", region_of(a.values)}}));
    if (a.columns == 0 && a.values.size() != 0) {
        return shape_mismatch(operation, {"a", {{a.rows, a.columns}}}, {"values", {{a.values.size()}}},
                              "a matrix with no columns has no entries");
    }
    return segments_of(operation, a.row_offsets, a.values.size());
}

bool has_packed_quads(const Matrix<float>& matrix) {
    const MatrixLayout& layout = matrix.layout();
    return layout.column_stride == 1 && layout.columns % quad_width == 0 && layout.row_stride % quad_width == 0 &&
           matrix.elements().is_aligned_to(quad_width * sizeof(float));
}

/// Whether the rows lie one after another, or the columns do.
bool has_distinct_elements(const MatrixLayout& layout) {
    const auto has_rows_apart = [](const MatrixLayout& view) {
        return (view.columns == 1 || view.column_stride != 0) &&
               (view.rows == 1 || view.row_stride > (view.columns - 1) * view.column_stride);
    };
    return layout.empty() || has_rows_apart(layout) || has_rows_apart(layout.transposed());
}

Result<void> check_dense_operands(std::uint32_t rows, std::uint32_t columns, const Matrix<float>& b_matrix,
                                  const Matrix<float>& c_matrix) {
    const MatrixLayout& b = b_matrix.layout();
    const MatrixLayout& c = c_matrix.layout();
    if (b.batches != 1 || c.batches != 1) {
        return shape_mismatch("spmm", {"b", {{b.batches, b.rows, b.columns}}}, {"c", {{c.batches, c.rows, c.columns}}},
                              "each must be one matrix");
    }
    if (b.rows != columns) {
        return shape_mismatch("spmm", {"a", {{rows, columns}}}, {"b", {{b.rows, b.columns}}},
                              "a's columns must be as many as b's rows");
    }
    LW_TRY(check_same_shape("spmm", {"the product", {{rows, b.columns}}}, {"c", {{c.rows, c.columns}}}));
    if (!has_distinct_elements(c)) return bad_argument("spmm", "c's strides must keep its rows, or its columns, apart");
    return check_apart("spmm", {"c", region_of(c_matrix.elements())}, {{"b", region_of(b_matrix.elements())}});
}

/// Calls `multiply_panel(job, strips)` for each panel of columns, so that scratch memory does not grow with the width.
template <class Job, class MultiplyPanel>
Result<void> multiply_in_panels(Job job, std::uint64_t tiles, MultiplyPanel multiply_panel) {
    const std::uint32_t strips = divide_up(job.c.columns, Job::Value::size());
    const std::uint64_t fitting = spmm_scratch_bytes / sizeof(Edges<typename Job::Value>) / tiles;
    const auto panel = static_cast<std::uint32_t>(round_up(fitting + 1, spmm_largest_team));
    for (; job.first_strip < strips; job.first_strip += panel) {
        LW_TRY(multiply_panel(job, std::min(panel, strips - job.first_strip)));
    }
    return {};
}

Result<void> multiply(const Stream& stream, const Segments& rows, const BufferSlice<std::uint32_t>& column_indices,
                      const BufferSlice<float>& values, const Matrix<float>& b, const Matrix<float>& c,
                      Scaling scaling) {
    if (c.layout().empty()) return {};
    if (LW_TRY(device_of(stream))->kind == DeviceKind::cpu) {
        const auto on_cpu = [&](const auto& job, std::uint32_t strips) {
            return reduce_segments_on_cpu(stream, rows, cpu_spmm_tile_length, strips, job, c.elements(), column_indices,
                                          values, b.elements());
        };
        return multiply_in_panels(MatrixProduct<cpu_spmm_strip_width, false>{b.layout(), c.layout(), scaling},
                                  rows.tiles(cpu_spmm_tile_length), on_cpu);
    }
    const auto in_groups = [&](const auto& job, std::uint32_t strips) {
        return multiply_in_groups<spmm_tuning>(stream, rows, strips, job, c.elements(), column_indices, values,
                                               b.elements());
    };
    const std::uint64_t tiles = rows.tiles(spmm_tuning.tile.tile_length());
    if (has_packed_quads(b) && has_packed_quads(c)) {
        return multiply_in_panels(MatrixProduct<quad_width, true>{b.layout(), c.layout(), scaling}, tiles, in_groups);
    }
    return multiply_in_panels(MatrixProduct<quad_width, false>{b.layout(), c.layout(), scaling}, tiles, in_groups);
}

}  // namespace
}  // namespace detail

template <class Offset>
Result<void> spmv(const Stream& stream, const CsrMatrix<Offset>& a, const BufferSlice<float>& x,
                  const BufferSlice<float>& y, Scaling scaling) {
    if (x.size() != a.columns) {
        return detail::shape_mismatch("spmv", {"a", {{a.rows, a.columns}}}, {"x", {{x.size()}}},
                                      "x must have an element for each column");
    }
    if (y.size() != a.rows) {
        return detail::shape_mismatch("spmv", {"a", {{a.rows, a.columns}}}, {"y", {{y.size()}}},
                                      "y must have an element for each row");
    }
    LW_TRY(detail::check_apart("spmv", {"y", region_of(y)}, {{"x", region_of(x)}}));
    const detail::Segments rows = LW_TRY(detail::rows_of("spmv", a, {"y", region_of(y)}));
    return detail::reduce_segments<detail::spmv_tuning>(stream, rows, detail::VectorProduct{a.columns, scaling}, y,
                                                        a.column_indices, a.values, x);
}

template <class Offset>
Result<void> spmm(const Stream& stream, const CsrMatrix<Offset>& a, const Matrix<float>& b, const Matrix<float>& c,
                  Scaling scaling) {
    LW_TRY(detail::check_dense_operands(a.rows, a.columns, b, c));
    const detail::Segments rows = LW_TRY(detail::rows_of("spmm", a, {"c", region_of(c.elements())}));
    return detail::multiply(stream, rows, a.column_indices, a.values, b, c, scaling);
}

template Result<void> spmv(const Stream&, const CsrMatrix<std::uint32_t>&, const BufferSlice<float>&,
                           const BufferSlice<float>&, Scaling);
template Result<void> spmv(const Stream&, const CsrMatrix<std::uint64_t>&, const BufferSlice<float>&,
                           const BufferSlice<float>&, Scaling);
template Result<void> spmm(const Stream&, const CsrMatrix<std::uint32_t>&, const Matrix<float>&, const Matrix<float>&,
                           Scaling);
template Result<void> spmm(const Stream&, const CsrMatrix<std::uint64_t>&, const Matrix<float>&, const Matrix<float>&,
                           Scaling);

}  // namespace lanewise::algo
