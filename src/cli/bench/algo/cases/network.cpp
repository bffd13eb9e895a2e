#include "cli/bench/algo/case.hpp"
#include "cli/bench/algo/inputs.hpp"
#include "cli/bench/algo/near_sum.hpp"
#include "message/message.hpp"

#include <lanewise/algo/attention.hpp>
#include <lanewise/algo/convolution.hpp>

#include <cmath>
#include <numeric>

namespace lanewise::cli::algo_bench {
namespace {

using Array = ShapedBuffer<bfloat16, 4>;

enum Seed : std::uint32_t { q_seed = 1, k_seed, v_seed, gradient_seed, image_seed, filter_seed };

Result<Array> random_array(const Stream& stream, Extent<4> extent, Seed seed) {
    return shaped(LW_TRY(random_buffer<bfloat16>(stream, extent.count(), seed)), extent);
}
Result<Array> zeros(const Stream& stream, Extent<4> extent) {
    return shaped(LW_TRY(stream.alloc<bfloat16>(extent.count())), extent);
}
double value_at(std::uint32_t index, Seed seed) { return random_value<bfloat16>(index, seed); }

/// Element `index` of causal attention's result, or of the queries' gradient.
double attention_at(Extent<4> extent, std::uint32_t index, bool is_gradient) {
    const auto size = static_cast<std::uint32_t>(extent[3]);
    const double scale = 1 / std::sqrt(size);
    const std::uint32_t query = index / size;
    const auto dot = [&](Seed own, std::uint32_t key, Seed other) {
        double sum = 0;
        for (std::uint32_t i = 0; i < size; ++i)
            sum += value_at(query * size + i, own) * value_at(key * size + i, other);
        return sum;
    };
    double total = 0, values = 0, keys = 0, slopes = 0, sloped_keys = 0;
    for (std::uint32_t key = query - query % extent[2]; key <= query; ++key) {
        const double share = std::exp(scale * dot(q_seed, key, k_seed));
        const double slope = is_gradient ? share * dot(gradient_seed, key, v_seed) : 0;
        const double element = value_at(key * size + index % size, k_seed);
        total += share;
        values += share * value_at(key * size + index % size, v_seed);
        keys += share * element;
        slopes += slope;
        sloped_keys += slope * element;
    }
    return (is_gradient ? scale * (sloped_keys - slopes / total * keys) : values) / total;
}

template <bool IsBackward>
Result<Trial> prepare_attention(const Setting& setting) {
    const Stream& stream = setting.stream;
    const auto extent = setting.choose<Extent<4>>({4, 32, 4096, 128}, {1, 4, 1024, 128}, {1, 1, 40, 64});
    const algo::AttentionOptions options{.is_causal = true};
    const Array q = LW_TRY(random_array(stream, extent, q_seed));
    const Array k = LW_TRY(random_array(stream, extent, k_seed));
    const Array v = LW_TRY(random_array(stream, extent, v_seed));
    const Array out = LW_TRY(zeros(stream, extent));
    const BufferSlice<float> log_sums = LW_TRY(stream.alloc<float>(extent.count() / extent[3]));
    Trial trial{
        .size = text("{}x{}x{}x{} bf16", extent[0], extent[1], extent[2], extent[3]),
        // Half of each product is masked. The backward pass counts as five products, as is usual.
        .work = (IsBackward ? 5.0 : 2.0) * static_cast<double>(extent.count() * extent[2]),
        .call = [=] { return algo::attention(stream, q, k, v, out, log_sums, options); },
    };
    Array result = out;
    if (IsBackward) {
        LW_TRY(trial.call());
        const Array dout = LW_TRY(random_array(stream, extent, gradient_seed));
        const Array dk = LW_TRY(zeros(stream, extent));
        const Array dv = LW_TRY(zeros(stream, extent));
        result = LW_TRY(zeros(stream, extent));
        trial.call = [=] {
            return algo::attention_backward(stream, q, k, v, out, log_sums, dout, result, dk, dv, options);
        };
    }
    trial.is_right = [=]() -> Result<bool> {
        for (const std::uint32_t index : sample_indices(extent.count())) {
            const double error =
                LW_TRY(read_element(result.elements(), index)) - attention_at(extent, index, IsBackward);
            const auto seen = static_cast<double>(index / extent[3] % extent[2] + 1);
            if (!(std::abs(error) <= 0.02 / std::sqrt(seen))) return false;
        }
        return true;
    };
    return trial;
}

/// A 3x3 layer of ResNet-50.
template <std::uint32_t Side, std::uint32_t Channels>
Result<Trial> prepare_convolution(const Setting& setting) {
    const Stream& stream = setting.stream;
    const std::uint32_t side = setting.choose(Side, Side, 5U);
    const std::uint32_t channels = setting.choose(Channels, Channels, Channels / 8);
    const Extent<4> extent{setting.choose(64U, 8U, 2U), side, side, channels};
    const Array x = LW_TRY(random_array(stream, extent, image_seed));
    const Array filters = LW_TRY(random_array(stream, {channels, 3, 3, channels}, filter_seed));
    const Array y = LW_TRY(zeros(stream, extent));
    const auto expected = [=](std::uint32_t index) {
        const std::uint32_t pixel = index / channels;
        double sum = 0;
        for (std::uint32_t k = 0; k < 9 * channels; ++k) {
            const std::uint32_t down = k / channels / 3 - 1;
            const std::uint32_t across = k / channels % 3 - 1;
            if (pixel / side % side + down >= side || pixel % side + across >= side) continue;
            sum += value_at((pixel + down * side + across) * channels + k % channels, image_seed) *
                   value_at(index % channels * 9 * channels + k, filter_seed);
        }
        return sum;
    };
    return Trial{
        .size = text("{}x{}x{}x{} bf16", extent[0], side, side, channels),
        .work = 18.0 * static_cast<double>(extent.count()) * channels,
        .call = [=] { return algo::convolve(stream, x, filters, {}, y, {.padding = {1, 1}}); },
        .is_right = [=]() -> Result<bool> {
            for (const std::uint32_t index : sample_indices(extent.count())) {
                if (!is_near_narrow_sum(LW_TRY(read_element(y.elements(), index)), expected(index), 9 * channels)) {
                    return false;
                }
            }
            return true;
        },
    };
}

const Registration registration{
    {"attention", Unit::operations, prepare_attention<false>},
    {"attention-backward", Unit::operations, prepare_attention<true>},
    {"conv-56", Unit::operations, prepare_convolution<56, 64>},
    {"conv-28", Unit::operations, prepare_convolution<28, 128>},
    {"conv-14", Unit::operations, prepare_convolution<14, 256>},
    {"conv-7", Unit::operations, prepare_convolution<7, 512>},
};

}  // namespace
}  // namespace lanewise::cli::algo_bench
