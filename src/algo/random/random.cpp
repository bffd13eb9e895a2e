#include <lanewise/algo/random.hpp>

#include "algo/random/fill.hpp"
#include "message/message.hpp"

#include <lanewise/detail/algo/arguments.hpp>
#include <lanewise/kernel.hpp>

#include <algorithm>
#include <bit>
#include <cmath>

namespace lanewise::algo {
namespace {

using namespace detail;

/// Keeps a launch's indices within 32 bits, and leaves room for a view's lead from a multiple of 256 bytes.
std::uint64_t most_per_launch(const DeviceInfo& device, std::size_t element_bytes) {
    return std::min<std::uint64_t>(1U << 31, (device.max_view_bytes - 256) / element_bytes);
}

/// Whether `out` starts `skipped` elements into an aligned vector of `width`.
template <class T>
bool is_in_phase(const BufferSlice<T>& out, std::uint32_t skipped, std::uint32_t width) {
    const Result<BufferSlice<T>> next = out.slice((width - skipped) % width, 0);
    return next && next->is_aligned_to(width * sizeof(T));
}

template <class Distribution, class T = Distribution::Element>
Result<void> fill(const Stream& stream, Philox& generator, const BufferSlice<T>& out, Distribution distribution) {
    constexpr auto width = static_cast<std::uint32_t>(Distribution::Values::size());
    constexpr std::uint32_t words_each = 4 / width;
    const std::uint64_t most = most_per_launch(*LW_TRY(device_of(stream)), sizeof(T));

    Philox next = generator;
    for (std::uint64_t first = 0; first < out.size(); first += most) {
        next.discard(-next.offset() % words_each);
        const auto count = static_cast<std::uint32_t>(std::min(most, out.size() - first));
        const auto skipped = static_cast<std::uint32_t>(next.offset() % 4 / words_each);
        const BufferSlice<T> part = LW_TRY(out.slice(first, count));
        const Draws draws{.seed = next.seed(),
                          .subsequence = next.subsequence(),
                          .first_block = next.offset() / 4,
                          .skipped = skipped,
                          .count = count,
                          .is_aligned = is_in_phase(part, skipped, width)};
        const Groups<random_tuning.threads> groups{
            divide_up(skipped + count, random_tuning.blocks_per_group() * width)};
        LW_TRY(stream.launch(groups, kernel<fill_random<Distribution>>, draws, distribution, part));
        next.discard(std::uint64_t{count} * words_each);
    }
    generator = next;
    return {};
}

/// The largest value of `T` below `value`. Below zero it is the nearest normal number, as WebGPU may flush the others.
template <class T>
float value_below(T value) {
    using Word = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint16_t>;
    if (value == 0) return std::same_as<T, half> ? -0x1p-24F : -0x1p-126F;
    const auto bits = std::bit_cast<Word>(value);
    return std::bit_cast<T>(static_cast<Word>(value > 0 ? bits - 1 : bits + 1));
}

template <class T>
Uniform<T> uniform_over(T low, T high) {
    int exponent = 0;
    auto steps = static_cast<std::uint32_t>(std::ldexp(std::frexp(high - low, &exponent), 24));
    exponent -= 24;
    // A power of two gets 2^24 steps, not 2^23.
    if (std::has_single_bit(steps)) {
        steps *= 2;
        --exponent;
    }
    // A step is a normal number.
    if (exponent < -126) {
        steps >>= std::min(-126 - exponent, 31);
        exponent = -126;
    }
    return {low, std::ldexp(1.F, exponent), steps, std::max<float>(low, value_below(high))};
}

}  // namespace

Result<void> random_bits(const Stream& stream, Philox& generator, const BufferSlice<std::uint32_t>& out) {
    return fill(stream, generator, out, Bits{});
}

template <RandomInteger T>
Result<void> random_integers(const Stream& stream, Philox& generator, const BufferSlice<T>& out,
                             std::type_identity_t<T> least, std::type_identity_t<T> most) {
    if (least > most) return bad_argument("random_integers", text("least is {}, which is above most, {}", least, most));
    using Unsigned = std::make_unsigned_t<T>;
    const auto first = static_cast<Unsigned>(least);
    return fill(stream, generator, LW_TRY(out.template as<Unsigned>()),
                Integers<Unsigned>{first, static_cast<Unsigned>(most) - first});
}

template <NetworkFloat T>
Result<void> random_uniform(const Stream& stream, Philox& generator, const BufferSlice<T>& out, float low, float high) {
    const float width = T{high} - T{low};
    if (!(width > 0) || !std::isfinite(width)) {
        return bad_argument(
            "random_uniform",
            text("the range from {} to {} must have a positive, finite width in out's type", low, high));
    }
    return fill(stream, generator, out, uniform_over<T>(low, high));
}

template <NetworkFloat T>
Result<void> random_normal(const Stream& stream, Philox& generator, const BufferSlice<T>& out, float mean,
                           float deviation) {
    if (!std::isfinite(mean) || !std::isfinite(deviation) || deviation < 0) {
        return bad_argument("random_normal", text("the mean is {} and the deviation is {}, but both must be finite, "
                                                  "and the deviation not negative",
                                                  mean, deviation));
    }
    return fill(stream, generator, out, Normal<T>{mean, deviation});
}

template Result<void> random_integers(const Stream&, Philox&, const BufferSlice<std::int32_t>&, std::int32_t,
                                      std::int32_t);
template Result<void> random_integers(const Stream&, Philox&, const BufferSlice<std::uint32_t>&, std::uint32_t,
                                      std::uint32_t);
template Result<void> random_integers(const Stream&, Philox&, const BufferSlice<std::int64_t>&, std::int64_t,
                                      std::int64_t);
template Result<void> random_integers(const Stream&, Philox&, const BufferSlice<std::uint64_t>&, std::uint64_t,
                                      std::uint64_t);
template Result<void> random_uniform(const Stream&, Philox&, const BufferSlice<float>&, float, float);
template Result<void> random_uniform(const Stream&, Philox&, const BufferSlice<half>&, float, float);
template Result<void> random_uniform(const Stream&, Philox&, const BufferSlice<bfloat16>&, float, float);
template Result<void> random_normal(const Stream&, Philox&, const BufferSlice<float>&, float, float);
template Result<void> random_normal(const Stream&, Philox&, const BufferSlice<half>&, float, float);
template Result<void> random_normal(const Stream&, Philox&, const BufferSlice<bfloat16>&, float, float);

}  // namespace lanewise::algo
