#include <lanewise/algo/vector_algebra.hpp>

#include "algo/matrix_shape.hpp"
#include "algo/vector_algebra/row_sums.hpp"

#include <lanewise/algo/transform.hpp>
#include <lanewise/detail/algo/arguments.hpp>

namespace lanewise::algo {
namespace {

Result<void> check_vector(const MatrixLayout& a, std::string_view name, std::uint64_t size, std::uint32_t needed,
                          std::string_view rule) {
    if (size == std::uint64_t{a.batches} * needed) return {};
    return detail::shape_mismatch("gemv", detail::MatrixShape(a).named("a"), {name, {{size}}}, rule);
}

}  // namespace

template <NetworkFloat T>
Result<void> gemv(const Stream& stream, const Matrix<T>& a, const BufferSlice<T>& x, const BufferSlice<T>& y,
                  Scaling scaling) {
    const MatrixLayout& layout = a.layout();
    LW_TRY(check_vector(layout, "x", x.size(), layout.columns, "x must have an element for each column"));
    LW_TRY(check_vector(layout, "y", y.size(), layout.rows, "y must have an element for each row"));
    LW_TRY(detail::check_apart("gemv", {"y", region_of(y)}, {{"a", region_of(a.elements())}, {"x", region_of(x)}}));
    const detail::Rows rows{layout.batches,      layout.rows,       layout.columns,
                            layout.batch_stride, layout.row_stride, layout.column_stride};
    return detail::sum_rows(stream, rows, a.elements(), x, y, scaling);
}

template <NetworkFloat T>
Result<void> dot(const Stream& stream, const BufferSlice<T>& x, const BufferSlice<T>& y,
                 const BufferSlice<float>& out) {
    LW_TRY(detail::check_same_shape("dot", {"x", {{x.size()}}}, {"y", {{y.size()}}}));
    LW_TRY(detail::check_same_shape("dot", {"the result", {{1}}}, {"out", {{out.size()}}}));
    LW_TRY(detail::check_apart("dot", {"out", region_of(out)}, {{"x", region_of(x)}, {"y", region_of(y)}}));
    return detail::sum_rows(stream, {.terms = x.size()}, x, y, out, {});
}

template <NetworkFloat T>
Result<void> axpy(const Stream& stream, float alpha, const BufferSlice<T>& x, const BufferSlice<T>& y) {
    LW_TRY(detail::check_same_shape("axpy", {"x", {{x.size()}}}, {"y", {{y.size()}}}));
    LW_TRY(detail::check_apart("axpy", {"y", region_of(y)}, {{"x", region_of(x)}}, detail::InPlace::allowed));
    return transform(stream, x, y, y, [alpha](T added, T old) -> T { return alpha * added + old; });
}

template Result<void> gemv(const Stream&, const Matrix<float>&, const BufferSlice<float>&, const BufferSlice<float>&,
                           Scaling);
template Result<void> gemv(const Stream&, const Matrix<half>&, const BufferSlice<half>&, const BufferSlice<half>&,
                           Scaling);
template Result<void> gemv(const Stream&, const Matrix<bfloat16>&, const BufferSlice<bfloat16>&,
                           const BufferSlice<bfloat16>&, Scaling);

template Result<void> dot(const Stream&, const BufferSlice<float>&, const BufferSlice<float>&,
                          const BufferSlice<float>&);
template Result<void> dot(const Stream&, const BufferSlice<half>&, const BufferSlice<half>&, const BufferSlice<float>&);
template Result<void> dot(const Stream&, const BufferSlice<bfloat16>&, const BufferSlice<bfloat16>&,
                          const BufferSlice<float>&);

template Result<void> axpy(const Stream&, float, const BufferSlice<float>&, const BufferSlice<float>&);
template Result<void> axpy(const Stream&, float, const BufferSlice<half>&, const BufferSlice<half>&);
template Result<void> axpy(const Stream&, float, const BufferSlice<bfloat16>&, const BufferSlice<bfloat16>&);

}  // namespace lanewise::algo
