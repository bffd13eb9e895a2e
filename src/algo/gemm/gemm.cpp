#include <lanewise/algo/gemm.hpp>

#include "algo/gemm/cpu_kernel.hpp"

#include <lanewise/algo/transpose.hpp>
#include <lanewise/detail/algo/gemm/launch.hpp>

namespace lanewise::algo {

namespace detail {
namespace {

/// A copy in the type of its sums, for a GPU with no tensor cores. Its rows are aligned, and padded with zeros.
template <class T>
Result<Matrix<SumOf<T>>> widened(const Stream& stream, const Matrix<T>& factor) {
    MatrixLayout from = factor.layout();
    if (from.batch_stride == 0) from.batches = 1;
    const std::uint32_t columns = round_up(from.columns, 4);
    const MatrixLayout to{from.rows, columns, columns, 1, from.batches, std::uint64_t{from.rows} * columns};
    const auto wide = LW_TRY(stream.alloc_for_overwrite<SumOf<T>>(to.batches * to.batch_stride));
    LW_TRY(copy_padded<T, SumOf<T>>(stream, factor.elements(), from, wide, to));
    return matrix(wide, to);
}

/// The kernels store along rows, so a result whose columns are contiguous is made as its transpose.
template <class T, class Out>
Result<void> plain_gemm(const Stream& stream, const Matrix<T>& a, const Matrix<T>& b, const Matrix<Out>& c,
                        const GemmOptions& options) {
    LW_TRY(check_gemm(a, b, c, options));
    const MatrixLayout& layout = c.layout();
    if (layout.column_stride > layout.row_stride) {
        return run_gemm(stream, b.transposed(), a.transposed(), c.transposed(), options, NoEpilogue{});
    }
    if constexpr (std::is_same_v<Out, SumOf<T>>) {
        // The processor's kernel writes plain sums, with no gaps, which may be all that is asked.
        const bool is_plain = !layout.empty() && options.alpha == 1 && options.beta == 0 &&
                              layout.row_stride == layout.columns &&
                              c.elements().size() == std::uint64_t{layout.batches} * layout.rows * layout.columns;
        if (is_plain && LW_TRY(device_of(stream))->kind == DeviceKind::cpu) {
            const GemmPlan plan = LW_TRY(plan_gemm(stream, a, layout, options));
            if (plan.work.parts == 1) return launch_cpu_gemm(stream, plan, a, b, c.elements());
        }
    }
    return run_gemm(stream, a, b, c, options, NoEpilogue{});
}

}  // namespace

template <class T>
Result<Buffer<SumOf<T>>> partial_products(const Stream& stream, const GemmPlan& plan, const Matrix<T>& a,
                                          const Matrix<T>& b) {
    using Sum = SumOf<T>;
    const std::uint32_t rows = a.layout().rows;
    const std::uint32_t columns = b.layout().columns;
    const GemmOutput output{
        {rows, columns, columns, 1, plan.work.parts * plan.work.batches, std::uint64_t{rows} * columns}};
    Buffer<Sum> partial = LW_TRY(stream.alloc_for_overwrite<Sum>(output.layout.batches * output.layout.batch_stride));
    if (plan.work.parts == 0) return partial;

    const BufferSlice<Sum>& sums = partial;
    if (plan.method == GemmMethod::cpu) {
        LW_TRY(launch_cpu_gemm(stream, plan, a, b, sums));
    } else if (can_fuse<T>(plan)) {
        LW_TRY(launch_fused_gemm(stream, plan, a, b, sums, output, NoEpilogue{}));
    } else if constexpr (!std::is_same_v<T, float>) {
        const auto launch = plan.method == GemmMethod::large_scalar
                                ? launch_scalar_gemm<large_scalar_gemm, Sum, Sum, NoEpilogue>
                                : launch_scalar_gemm<small_scalar_gemm, Sum, Sum, NoEpilogue>;
        LW_TRY(launch(stream, plan, LW_TRY(widened(stream, a)), LW_TRY(widened(stream, b)), sums, output, {}));
    }
    return partial;
}

template decltype(partial_products<float>) partial_products<float>;
template decltype(partial_products<half>) partial_products<half>;
template decltype(partial_products<bfloat16>) partial_products<bfloat16>;
template decltype(partial_products<std::int8_t>) partial_products<std::int8_t>;

}  // namespace detail

#define LW_GEMM(T, Out)                                                                                   \
    Result<void> gemm(const Stream& stream, const Matrix<T>& a, const Matrix<T>& b, const Matrix<Out>& c, \
                      const GemmOptions& options) {                                                       \
        return detail::plain_gemm(stream, a, b, c, options);                                              \
    }
LW_GEMM(float, float)
LW_GEMM(half, half)
LW_GEMM(half, float)
LW_GEMM(bfloat16, bfloat16)
LW_GEMM(bfloat16, float)
LW_GEMM(std::int8_t, std::int32_t)
#undef LW_GEMM

}  // namespace lanewise::algo
