#include "nn/kernels/chance.hpp"

#include "nn/kernels/access.hpp"

#include <lanewise/algo/philox.hpp>

#include <bit>

namespace lanewise::nn::detail {
namespace {

algo::Philox generator_for(std::uint64_t seed, std::uint32_t stream, std::uint32_t time, std::uint64_t offset = 0) {
    return algo::Philox(seed, std::uint64_t{stream} << 32 | time, offset);
}

template <std::uint32_t Width>
void drop_elements(Index index, Dropout dropout, Type type, Slice<const std::uint32_t> step, Bytes x,
                   Slice<std::byte> result) {
    const std::uint32_t first = index * Width;
    algo::Philox random = generator_for(dropout.seed, dropout.stream, step[0], (dropout.first / Width + index) * Width);
    const Floats<Width> values = load<Width>(x, type, first);
    const float gain = 1 / (1 - dropout.probability);
    store<Width>(result, type, first, floats_of<Width>([&](std::uint32_t i) {
                     return random.uniform() < dropout.probability ? 0 : values[i] * gain;
                 }));
}

/// A Feistel network permutes the next power of four, and is applied until the number is below the count again.
void shuffle_index(Index index, Shuffle shuffle, Slice<const std::uint32_t> step, Disjoint<std::uint32_t> indices) {
    const std::uint32_t steps = shuffle.count / shuffle.batch;
    const algo::Philox::Block keys = generator_for(shuffle.seed, shuffle.stream, step[0] / steps).block(0);
    const std::uint32_t half_bits = (std::bit_width(shuffle.count) + 1) / 2;
    std::uint32_t number = step[0] % steps * shuffle.batch + shuffle.first + index;
    do {
        std::uint32_t high = number >> half_bits;
        std::uint32_t low = number - (high << half_bits);
        LW_UNROLL
        for (std::uint32_t round = 0; round < 8; ++round) {
            std::uint32_t bits = (low + keys[round % 4] + round) * 0x9E37'79B1U;
            bits = (bits ^ bits >> 15) * 0x85EB'CA77U;
            high = std::exchange(low, high ^ bits >> (32 - half_bits));
        }
        number = high << half_bits | low;
    } while (number >= shuffle.count);
    indices[index] = number;
}

}  // namespace

Result<void> run_dropout(const Stream& stream, const Dropout& dropout, const Array& x, const Array& step,
                         const Array& result) {
    return with_width(count_of(x.shape), [&]<std::uint32_t Width>() -> Result<void> {
        return stream.launch(count_of(x.shape) / Width, kernel<drop_elements<Width>>, dropout, x.type,
                             LW_TRY(step.as<std::uint32_t>()), x.bytes, result.bytes);
    });
}

Result<void> run_shuffle(const Stream& stream, const Shuffle& shuffle, const Array& step, const Array& indices) {
    return stream.launch(count_of(indices.shape), kernel<shuffle_index>, shuffle, LW_TRY(step.as<std::uint32_t>()),
                         LW_TRY(indices.as<std::uint32_t>()));
}

}  // namespace lanewise::nn::detail
