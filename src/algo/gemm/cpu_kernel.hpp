#pragma once

#include <lanewise/detail/algo/gemm/plan.hpp>

namespace lanewise::algo::detail {

/// Fills `partial` as `partial_products` does, on `cpu`.
template <class T>
Result<void> launch_cpu_gemm(const Stream& stream, const GemmPlan& plan, const Matrix<T>& a, const Matrix<T>& b,
                             const BufferSlice<SumOf<T>>& partial);

}  // namespace lanewise::algo::detail
