#include "cli/bench/algo/case.hpp"
#include "cli/bench/algo/inputs.hpp"
#include "cli/bench/algo/near_sum.hpp"
#include "message/message.hpp"

#include <lanewise/algo/vector_algebra.hpp>

#include <algorithm>

namespace lanewise::cli::algo_bench {
namespace {

constexpr std::uint32_t left_seed = 1;
constexpr std::uint32_t right_seed = 2;

std::uint32_t vector_length(const Setting& setting) { return setting.choose(1U << 28, 1U << 24, 1001U); }

/// Of the right operand with `terms` elements of the left, from `first` and `stride` apart.
double sum_of_products(std::uint32_t first, std::uint32_t stride, std::uint32_t terms) {
    double sum = 0;
    for (std::uint32_t term = 0; term < terms; ++term) {
        sum += double{random_value<float>(first + term * stride, left_seed)} * random_value<float>(term, right_seed);
    }
    return sum;
}

template <bool IsTransposed>
Result<Trial> prepare_gemv(const Setting& setting) {
    const Stream& stream = setting.stream;
    const std::uint32_t side = setting.choose(16384U, 4096U, 52U);
    const BufferSlice<float> elements = LW_TRY(random_buffer<float>(stream, side * side, left_seed));
    const algo::Matrix<float> stored = LW_TRY(algo::matrix(elements, Extent{side, side}));
    const algo::Matrix<float> a = IsTransposed ? stored.transposed() : stored;
    const BufferSlice<float> x = LW_TRY(random_buffer<float>(stream, side, right_seed));
    const BufferSlice<float> y = LW_TRY(stream.alloc<float>(side));
    return Trial{
        .size = text("{0}x{0} f32", side),
        .work = 4.0 * side * (side + 2),
        .call = [=] { return algo::gemv(stream, a, x, y); },
        .is_right = [=]() -> Result<bool> {
            const std::vector<float> found = LW_TRY(y.read());
            return std::ranges::all_of(sample_indices(side), [&](std::uint32_t row) {
                const double sum =
                    IsTransposed ? sum_of_products(row, side, side) : sum_of_products(row * side, 1, side);
                return is_near_sum(found[row], sum, side);
            });
        },
    };
}

Result<Trial> prepare_dot(const Setting& setting) {
    const Stream& stream = setting.stream;
    const std::uint32_t length = vector_length(setting);
    const BufferSlice<float> x = LW_TRY(random_buffer<float>(stream, length, left_seed));
    const BufferSlice<float> y = LW_TRY(random_buffer<float>(stream, length, right_seed));
    const BufferSlice<float> out = LW_TRY(stream.alloc<float>(1));
    return Trial{
        .size = text("{} f32", length),
        .work = 8.0 * length,
        .call = [=] { return algo::dot(stream, x, y, out); },
        .is_right = [=]() -> Result<bool> {
            return is_near_sum(LW_TRY(read_element(out, 0)), sum_of_products(0, 1, length), length);
        },
    };
}

Result<Trial> prepare_axpy(const Setting& setting) {
    constexpr float alpha = 0.5F;
    const Stream& stream = setting.stream;
    const std::uint32_t length = vector_length(setting);
    const BufferSlice<float> x = LW_TRY(random_buffer<float>(stream, length, left_seed));
    const BufferSlice<float> y = LW_TRY(random_buffer<float>(stream, length, right_seed));
    return Trial{
        .size = text("{} f32", length),
        .work = 12.0 * length,
        .call = [=] { return algo::axpy(stream, alpha, x, y); },
        .is_right = [=]() -> Result<bool> {
            for (const std::uint32_t i : sample_indices(length)) {
                const float sum = alpha * random_value<float>(i, left_seed) + random_value<float>(i, right_seed);
                if (LW_TRY(read_element(y, i)) != sum) return false;
            }
            return true;
        },
    };
}

const Registration registration{
    {"gemv", Unit::bytes, prepare_gemv<false>},
    {"gemv-transposed", Unit::bytes, prepare_gemv<true>},
    {"dot", Unit::bytes, prepare_dot},
    {"axpy", Unit::bytes, prepare_axpy},
};

}  // namespace
}  // namespace lanewise::cli::algo_bench
