#pragma once
// Matrix products. `a` is m by k, `b` is k by n and `c` is m by n, each with any strides. In a batch, a factor may be
// one matrix that serves all. `c` overlaps neither factor.

#include <lanewise/algo/gemm_options.hpp>
#include <lanewise/algo/matrix.hpp>
#include <lanewise/numeric.hpp>
#include <lanewise/result.hpp>
#include <lanewise/stream.hpp>

#include <cstdint>

namespace lanewise::algo {

[[nodiscard]] Result<void> gemm(const Stream& stream, const Matrix<float>& a, const Matrix<float>& b,
                                const Matrix<float>& c, const GemmOptions& options = {});

/// 16-bit products are added up in `float`.
[[nodiscard]] Result<void> gemm(const Stream& stream, const Matrix<half>& a, const Matrix<half>& b,
                                const Matrix<half>& c, const GemmOptions& options = {});
[[nodiscard]] Result<void> gemm(const Stream& stream, const Matrix<half>& a, const Matrix<half>& b,
                                const Matrix<float>& c, const GemmOptions& options = {});
[[nodiscard]] Result<void> gemm(const Stream& stream, const Matrix<bfloat16>& a, const Matrix<bfloat16>& b,
                                const Matrix<bfloat16>& c, const GemmOptions& options = {});
[[nodiscard]] Result<void> gemm(const Stream& stream, const Matrix<bfloat16>& a, const Matrix<bfloat16>& b,
                                const Matrix<float>& c, const GemmOptions& options = {});

/// Exact, while each sum fits.
[[nodiscard]] Result<void> gemm(const Stream& stream, const Matrix<std::int8_t>& a, const Matrix<std::int8_t>& b,
                                const Matrix<std::int32_t>& c, const GemmOptions& options = {});

}  // namespace lanewise::algo
