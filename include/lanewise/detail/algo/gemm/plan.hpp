#pragma once
// Which kernel does a product, and how its work is dealt out.

#include <lanewise/algo/gemm_options.hpp>
#include <lanewise/algo/matrix.hpp>
#include <lanewise/detail/algo/arguments.hpp>
#include <lanewise/detail/algo/gemm/tuning.hpp>
#include <lanewise/sm80.hpp>

#include <cstdint>

namespace lanewise::algo::detail {

/// One block of one part of the inner dimension of one product.
struct GemmBlock {
    std::uint32_t batch;
    std::uint32_t part;
    std::uint32_t top;
    std::uint32_t left;
};

/// With several parts, each has a result of its own: that of `part * batches + batch`.
struct GemmWork {
    std::uint32_t batches;
    std::uint32_t parts;
    std::uint32_t steps;  ///< Of each part. The last may reach beyond the factors, and finds zeros there.
    std::uint32_t blocks_down;
    std::uint32_t blocks_across;

    [[nodiscard]] std::uint32_t blocks() const { return blocks_down * blocks_across * batches * parts; }

    template <GemmTuning Tuning>
    [[nodiscard]] GemmBlock block(std::uint32_t number) const {
        constexpr std::uint32_t strip = gemm_strip_rows / Tuning.rows;
        const std::uint32_t matrix = number / (blocks_down * blocks_across);
        number -= matrix * (blocks_down * blocks_across);
        const std::uint32_t above = number / blocks_across / strip * strip;
        number -= above * blocks_across;
        const std::uint32_t height = blocks_down - above < strip ? blocks_down - above : strip;
        return {matrix % batches, matrix / batches, (above + number % height) * Tuning.rows,
                number / height * Tuning.columns};
    }
};

/// Where a kernel's sums go.
struct GemmOutput {
    MatrixLayout layout;
    float alpha = 1;
    float beta = 0;
};

enum class GemmMethod : std::uint8_t { large_tensor, small_tensor, tall_scalar, large_scalar, small_scalar, cpu };

struct GemmPlan {
    GemmMethod method;
    GemmWork work;
    std::uint32_t groups;

    [[nodiscard]] bool uses_tensor_cores() const {
        return method == GemmMethod::large_tensor || method == GemmMethod::small_tensor;
    }
};

struct GemmOperand {
    template <class T>
    GemmOperand(const Matrix<T>& matrix)
        : layout(matrix.layout()),
          region(region_of(matrix.elements())),
          element_bytes(sizeof(T)),
          is_integral(std::is_integral_v<T>) {}

    MatrixLayout layout;
    Region region;
    std::uint32_t element_bytes;
    bool is_integral;
};

Result<void> check_gemm(const GemmOperand& a, const GemmOperand& b, const GemmOperand& c, const GemmOptions& options);

/// Needs: `check_gemm`, and a result that is not empty. With no inner dimension, the plan has no parts.
Result<GemmPlan> plan_gemm(const Stream& stream, const GemmOperand& a, const MatrixLayout& c,
                           const GemmOptions& options);

/// `factor`, whose columns are the inner dimension, or a copy of it padded with zeros, such that one of its strides is
/// 1 and the others, its start and its length along that one are multiples of 16 bytes. Only with `may_run_down` is
/// that stride the rows'. A matrix that serves the whole batch comes back as a batch of one.
template <class T>
Result<Matrix<T>> aligned_factor(const Stream& stream, const Matrix<T>& factor, bool may_run_down);

/// The plan's results, without gaps, and neither scaled nor added up.
template <class T>
Result<Buffer<SumOf<T>>> partial_products(const Stream& stream, const GemmPlan& plan, const Matrix<T>& a,
                                          const Matrix<T>& b);

}  // namespace lanewise::algo::detail
