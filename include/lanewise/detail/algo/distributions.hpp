#pragma once
// From random words to numbers of a distribution. The generator and the calls that fill buffers share these.

#include <lanewise/detail/algo/unit_circle.hpp>
#include <lanewise/ptx.hpp>
#include <lanewise/target.hpp>

#include <bit>
#include <concepts>
#include <cstdint>
#include <type_traits>

namespace lanewise::algo::detail {

template <class T>
concept RandomInteger = std::same_as<T, std::int32_t> || std::same_as<T, std::uint32_t> ||
                        std::same_as<T, std::int64_t> || std::same_as<T, std::uint64_t>;

constexpr std::uint64_t join_words(std::uint32_t low, std::uint32_t high) { return std::uint64_t{high} << 32 | low; }

constexpr float unit_uniform(std::uint32_t word) { return static_cast<float>(word >> 8) * 0x1p-24F; }

/// floor(fraction * (last + 1)), where the fraction's digits are `low` and `high`, of `T`'s width each. With twice
/// the bits of the result, no value is likelier than another by more than one part in 2^32.
template <std::unsigned_integral T>
constexpr T scale_fraction(T low, T high, T last) {
    using Wide = std::conditional_t<sizeof(T) == 4, std::uint64_t, __uint128_t>;
    constexpr int bits = 8 * sizeof(T);
    const Wide carry = (Wide{low} * last + low) >> bits;
    return static_cast<T>((Wide{high} * last + high + carry) >> bits);
}

/// -2 ln(x) for a normal number `x` up to 1. Unlike a GPU's own logarithm, it keeps its relative accuracy near 1.
constexpr float minus_two_log(float x) {
    constexpr std::uint32_t root_half = 0x3F35'04F3;
    const auto bits = std::bit_cast<std::uint32_t>(x);
    const std::uint32_t exponent = (bits - root_half) & 0xFF80'0000U;
    const float f = std::bit_cast<float>(bits - exponent) - 1;
    float series = ((-0.17959227F * f + 0.288541F) * f - 0.29767448F) * f + 0.33103535F;
    series = (((series * f - 0.39926943F) * f + 0.5000517F) * f - 0.66667867F) * f + 0.99999964F;
    const float of_exponent = static_cast<float>(static_cast<std::int32_t>(exponent)) * (-1.38629436F * 0x1p-23F);
    return (series * f - 2) * f + of_exponent;
}

/// Two independent standard normals, by Box and Muller's transform. Neither is further than 6.67 from zero.
inline CirclePoint normal_pair(std::uint32_t for_radius, std::uint32_t for_angle) {
    const float square = minus_two_log(static_cast<float>(for_radius | 1U) * 0x1p-32F);
    const float radius = target::has(target::Feature::ptx) ? pure_ptx<"sqrt.approx.ftz.f32 %0, %1;", float>(square)
                                                           : __builtin_sqrtf(square);
    const CirclePoint direction = on_unit_circle(for_angle);
    return {radius * direction.cosine, radius * direction.sine};
}

}  // namespace lanewise::algo::detail
