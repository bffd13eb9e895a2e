#pragma once
// The host's side of a product: aligns the factors, and launches the plan's kernels.

#include <lanewise/detail/algo/gemm/epilogue.hpp>
#include <lanewise/detail/algo/gemm/plan.hpp>
#include <lanewise/detail/algo/gemm/scalar_kernel.hpp>
#include <lanewise/detail/algo/gemm/tensor_kernel.hpp>
#include <lanewise/stream.hpp>

#include <cstdint>
#include <type_traits>

namespace lanewise::algo::detail {

template <class T>
struct TensorFactor {
    tile::SourceBuffer<T> source;
    FactorOrder order;
};

/// `factor`'s columns are the inner dimension.
template <class T>
Result<TensorFactor<T>> tensor_factor(const Stream& stream, const Matrix<T>& factor) {
    const Matrix<T> aligned = LW_TRY(aligned_factor(stream, factor, sizeof(T) == 2));
    const FactorOrder order{aligned.layout().column_stride != 1, aligned.layout().batches > 1};
    const MatrixLayout stored = order.runs_down ? aligned.layout().transposed() : aligned.layout();
    const tile::detail::Stack stack{{1, stored.batches, stored.rows, stored.columns},
                                    {0, stored.batch_stride, stored.row_stride}};
    return TensorFactor<T>{LW_TRY(tile::detail::source_over(aligned.elements(), stack)), order};
}

template <GemmTuning Tuning, class T, class Out, class Epilogue, class... Extras>
Result<void> launch_tensor_gemm(const Stream& stream, const GemmPlan& plan, const Matrix<T>& a, const Matrix<T>& b,
                                const BufferSlice<Out>& c, const GemmOutput& output, const Epilogue& epilogue,
                                const Extras&... extras) {
    using Multiplied = std::conditional_t<std::is_same_v<T, float>, tf32, T>;
    using Kernel = TensorGemm<Tuning, Multiplied, T, Out, Epilogue, typename EpilogueParameter<Extras>::Type...>;
    const TensorFactor<T> left = LW_TRY(tensor_factor(stream, a));
    const TensorFactor<T> right = LW_TRY(tensor_factor(stream, b.transposed()));
    return stream.launch(Groups<Tuning.threads()>{plan.groups},
                         Kernel{epilogue, plan.work, output, left.order, right.order}, left.source, right.source, c,
                         extras...);
}

template <GemmTuning Tuning, class T, class Out, class Epilogue, class... Extras>
Result<void> launch_scalar_gemm(const Stream& stream, const GemmPlan& plan, const Matrix<T>& a, const Matrix<T>& b,
                                const BufferSlice<Out>& c, const GemmOutput& output, const Epilogue& epilogue,
                                const Extras&... extras) {
    using Kernel = ScalarGemm<Tuning, T, Out, Epilogue, typename EpilogueParameter<Extras>::Type...>;
    const Matrix<T> left = LW_TRY(aligned_factor(stream, a, true));
    const Matrix<T> right = LW_TRY(aligned_factor(stream, b.transposed(), true));
    return stream.launch(Groups<gemm_threads>{plan.groups},
                         Kernel{epilogue, plan.work, output, left.layout(), right.layout()}, left.elements(),
                         right.elements(), c, extras...);
}

/// Whether the plan's kernel takes factors of `T` as they are, and is one that has an epilogue.
template <class T>
bool can_fuse(const GemmPlan& plan) {
    return plan.uses_tensor_cores() || (std::is_same_v<T, float> && plan.method != GemmMethod::cpu);
}

/// Needs: `can_fuse`.
template <class T, class... Rest>
Result<void> launch_fused_gemm(const Stream& stream, const GemmPlan& plan, const Matrix<T>& a, const Matrix<T>& b,
                               const Rest&... rest) {
    if constexpr (std::is_same_v<T, float>) {
        if (plan.method == GemmMethod::tall_scalar)
            return launch_scalar_gemm<tall_scalar_gemm>(stream, plan, a, b, rest...);
        if (plan.method == GemmMethod::large_scalar)
            return launch_scalar_gemm<large_scalar_gemm>(stream, plan, a, b, rest...);
        if (plan.method == GemmMethod::small_scalar)
            return launch_scalar_gemm<small_scalar_gemm>(stream, plan, a, b, rest...);
    }
    if (plan.method == GemmMethod::large_tensor)
        return launch_tensor_gemm<large_tensor_gemm>(stream, plan, a, b, rest...);
    return launch_tensor_gemm<small_tensor_gemm>(stream, plan, a, b, rest...);
}

template <class T, class Out, class Epilogue, class... Extras>
Result<void> run_gemm(const Stream& stream, const Matrix<T>& a, const Matrix<T>& b, const Matrix<Out>& c,
                      const GemmOptions& options, const Epilogue& epilogue, const Extras&... extras) {
    using Sum = SumOf<T>;
    LW_TRY(check_gemm(a, b, c, options));
    if (options.beta != 0 && !std::is_convertible_v<Out, Sum>) {
        return bad_argument("gemm", "beta must be 0 where c's elements are not numbers");
    }
    const auto check_extra = [&]<class Extra>(const Extra& extra) -> Result<void> {
        if constexpr (lanewise::detail::DeviceMemory<Extra>) {
            return check_apart("gemm", {"c", region_of(c.elements())},
                               {{"an argument of the epilogue", region_of(extra)}});
        }
        return {};
    };
    for (const Result<void>& checked : {Result<void>{}, check_extra(extras)...}) LW_TRY(checked);
    const MatrixLayout& layout = c.layout();
    if (layout.empty()) return {};

    const GemmPlan plan = LW_TRY(plan_gemm(stream, a, layout, options));
    const GemmOutput output{layout, options.alpha, options.beta};
    if (plan.work.parts == 1 && can_fuse<T>(plan)) {
        return launch_fused_gemm(stream, plan, a, b, c.elements(), output, epilogue, extras...);
    }
    const Buffer<Sum> partial = LW_TRY(partial_products(stream, plan, a, b));
    using Finish = FinishElement<Sum, Out, Epilogue, typename EpilogueParameter<Extras>::Type...>;
    return stream.launch(Extent{layout.batches, layout.rows, layout.columns}, Finish{epilogue, output, plan.work.parts},
                         partial, c.elements(), extras...);
}

}  // namespace lanewise::algo::detail
