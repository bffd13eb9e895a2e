#include "cli/bench/algo/case.hpp"
#include "cli/bench/algo/inputs.hpp"
#include "cli/bench/algo/near_sum.hpp"
#include "message/message.hpp"

#include <lanewise/algo/activation.hpp>
#include <lanewise/algo/fused_gemm.hpp>

#include <cmath>
#include <numbers>

namespace lanewise::cli::algo_bench {
namespace {

constexpr std::uint32_t left_seed = 1;
constexpr std::uint32_t right_seed = 2;
constexpr std::uint32_t bias_seed = 3;

template <class T>
Result<algo::Matrix<T>> random_matrix(const Stream& stream, std::uint32_t rows, std::uint32_t columns,
                                      std::uint32_t seed) {
    return algo::matrix(LW_TRY(random_buffer<T>(stream, std::size_t{rows} * columns, seed)), Extent{rows, columns});
}

/// Element `index` of `a · b`.
template <class T>
double product_at(const algo::MatrixLayout& a, const algo::MatrixLayout& b, std::uint32_t index) {
    double sum = 0;
    for (std::uint32_t k = 0; k < a.columns; ++k) {
        sum += static_cast<double>(random_value<T>(a.offset(0, index / b.columns, k), left_seed)) *
               static_cast<double>(random_value<T>(b.offset(0, k, index % b.columns), right_seed));
    }
    return sum;
}

template <class T, bool AllowsTf32 = false>
Result<Trial> prepare_gemm(const Setting& setting) {
    using Out = std::conditional_t<std::is_integral_v<T>, std::int32_t, T>;
    const Stream& stream = setting.stream;
    const std::uint32_t side = setting.choose(4096U, 1024U, 48U);
    const algo::Matrix<T> a = LW_TRY(random_matrix<T>(stream, side, side, left_seed));
    const algo::Matrix<T> stored = LW_TRY(random_matrix<T>(stream, side, side, right_seed));
    const algo::Matrix<T> b = std::is_integral_v<T> ? stored.transposed() : stored;
    const auto c = LW_TRY(algo::matrix(LW_TRY(stream.alloc<Out>(side * side)), Extent{side, side}));
    return Trial{
        .size = text("{0}x{0}x{0}", side),
        .work = 2.0 * side * side * side,
        .call = [=] { return algo::gemm(stream, a, b, c, {.allow_tf32 = AllowsTf32}); },
        .is_right = [=]() -> Result<bool> {
            for (const std::uint32_t index : sample_indices(side * side)) {
                const double expected = product_at<T>(a.layout(), b.layout(), index);
                const double found = LW_TRY(read_element(c.elements(), index));
                const bool is_near = std::is_integral_v<T>          ? found == expected
                                     : sizeof(T) == 2 || AllowsTf32 ? is_near_narrow_sum(found, expected, side)
                                                                    : is_near_sum(found, expected, side);
                if (!is_near) return false;
            }
            return true;
        },
    };
}

Result<Trial> prepare_linear(const Setting& setting) {
    const Stream& stream = setting.stream;
    const std::uint32_t rows = setting.choose(16384U, 1024U, 40U);
    const std::uint32_t columns = setting.choose(4096U, 1024U, 24U);
    const std::uint32_t inner = setting.choose(1024U, 1024U, 16U);
    const auto x = LW_TRY(random_matrix<bfloat16>(stream, rows, inner, left_seed));
    const auto weights = LW_TRY(random_matrix<bfloat16>(stream, columns, inner, right_seed)).transposed();
    const BufferSlice<bfloat16> bias = LW_TRY(random_buffer<bfloat16>(stream, columns, bias_seed));
    const auto y = LW_TRY(algo::matrix(LW_TRY(stream.alloc<bfloat16>(rows * columns)), Extent{rows, columns}));
    const auto epilogue = [](float sum, algo::MatrixIndex at, Slice<const bfloat16> offsets) {
        return algo::Gelu{}(sum + offsets.unchecked()[at.column]);
    };
    return Trial{
        .size = text("{}x{}x{} bf16", rows, columns, inner),
        .work = 2.0 * rows * columns * inner,
        .call = [=] { return algo::gemm(stream, x, weights, y, {}, epilogue, bias); },
        .is_right = [=]() -> Result<bool> {
            for (const std::uint32_t index : sample_indices(rows * columns)) {
                const double sum = product_at<bfloat16>(x.layout(), weights.layout(), index) +
                                   random_value<bfloat16>(index % columns, bias_seed);
                const double expected = sum / 2 * std::erfc(-sum / std::numbers::sqrt2);
                if (!is_near_narrow_sum(LW_TRY(read_element(y.elements(), index)), expected, inner)) return false;
            }
            return true;
        },
    };
}

const Registration registration{
    {"gemm-bf16", Unit::operations, prepare_gemm<bfloat16>},
    {"gemm-f16", Unit::operations, prepare_gemm<half>},
    {"gemm-f32", Unit::operations, prepare_gemm<float>},
    {"gemm-tf32", Unit::operations, prepare_gemm<float, true>},
    {"gemm-int8", Unit::operations, prepare_gemm<std::int8_t>},
    {"gemm-bias-gelu", Unit::operations, prepare_linear},
};

}  // namespace
}  // namespace lanewise::cli::algo_bench
