// Random numbers and Fourier transforms.

#include "cli/bench/algo/case.hpp"
#include "cli/bench/algo/inputs.hpp"
#include "message/message.hpp"

#include <lanewise/algo/fft.hpp>
#include <lanewise/algo/random.hpp>

#include <cmath>
#include <complex>
#include <numbers>

namespace lanewise::cli::algo_bench {
namespace {

constexpr std::uint32_t seed = 1;

Result<Trial> prepare_random(const Setting& setting) {
    const std::uint32_t count = setting.choose(1U << 28, 1U << 24, 1000U);
    const BufferSlice<float> out = LW_TRY(setting.stream.alloc_for_overwrite<float>(count));
    const auto call = [=, stream = setting.stream] {
        algo::Philox generator(seed);
        return algo::random_normal(stream, generator, out);
    };
    const auto is_right = [=]() -> Result<bool> {
        for (const std::uint32_t index : sample_indices(count)) {
            const float error = LW_TRY(read_element(out, index)) - algo::Philox(seed, 0, index).normal();
            if (!(std::abs(error) < 1e-5F)) return false;
        }
        return true;
    };
    return Trial{.size = text("{} normal f32", count), .work = 1.0 * count, .call = call, .is_right = is_right};
}

/// Element `index` of the transform of the random buffer's rows, by its definition.
std::complex<double> frequency_at(std::uint32_t index, std::uint32_t length) {
    const std::uint32_t k = index % length;
    std::complex<double> sum;
    for (std::uint32_t n = 0; n < length; ++n) {
        const std::uint32_t part = 2 * (index - k + n);
        const std::complex<double> point(random_value<float>(part, seed), random_value<float>(part + 1, seed));
        sum += point * std::polar(1.0, -2 * std::numbers::pi * (n * k % length) / length);
    }
    return sum;
}

Result<Trial> prepare_fft(const Setting& setting) {
    using Complex = std::complex<float>;
    constexpr std::uint32_t length = 4096;
    const std::uint32_t rows = setting.choose(1U << 14, 1U << 8, 2U);
    const std::uint32_t count = rows * length;
    const BufferSlice<Complex> in = LW_TRY(LW_TRY(random_buffer<float>(setting.stream, 2 * count, seed)).as<Complex>());
    const BufferSlice<Complex> out = LW_TRY(setting.stream.alloc_for_overwrite<Complex>(count));
    const auto is_right = [=]() -> Result<bool> {
        for (const std::uint32_t index : sample_indices(count)) {
            const std::complex<double> found = LW_TRY(read_element(out, index));
            if (!(std::abs(found - frequency_at(index, length)) < 1e-4)) return false;
        }
        return true;
    };
    return Trial{.size = text("{}x{} complex f32", rows, length),
                 .work = 2.0 * sizeof(Complex) * count,
                 .call = [=, stream = setting.stream] { return algo::fft(stream, in, out, length); },
                 .is_right = is_right};
}

const Registration registration{{"random", Unit::items, prepare_random}, {"fft", Unit::bytes, prepare_fft}};

}  // namespace
}  // namespace lanewise::cli::algo_bench
