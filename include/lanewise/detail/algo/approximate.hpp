#pragma once
// Arithmetic to within 2 ulp, with no branch: one instruction on a GPU, and code that vectorises on the CPU.

#include <lanewise/ptx.hpp>
#include <lanewise/target.hpp>

#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>

namespace lanewise::algo::detail {

/// The coefficients go from the constant term up.
template <class... Higher>
constexpr float polynomial([[maybe_unused]] float x, float constant, Higher... higher) {
    if constexpr (sizeof...(Higher) == 0) {
        return constant;
    } else {
        return polynomial(x, higher...) * x + constant;
    }
}

/// A result too small to be normal may be zero, and one above 2^127 infinite.
inline float approximate_exp2(float x) {
    if (target::has(target::Feature::ptx)) return pure_ptx<"ex2.approx.ftz.f32 %0, %1;", float>(x);
    if (!target::has(target::Feature::cpu)) return std::exp2(x);
    x = x < -127 ? -127 : x;
    x = x > 128 ? 128 : x;
    // The sum's lowest bits are the nearest integer, with the exponent's bias.
    constexpr float shifter = 0x1.8p23F + 127;
    const float shifted = x + shifter;
    const float fraction = x - (shifted - shifter);
    return polynomial(fraction, 1, 0.693146978F, 0.240222417F, 0.0555073357F, 0.00967153842F, 0.00132648793F) *
           std::bit_cast<float>(std::bit_cast<std::uint32_t>(shifted) << 23);
}

/// Rounding the exponent adds about `abs(x)` ulp.
inline float approximate_exp(float x) { return approximate_exp2(x * std::numbers::log2e_v<float>); }

inline float approximate_reciprocal(float x) {
    return target::has(target::Feature::ptx) ? pure_ptx<"rcp.approx.ftz.f32 %0, %1;", float>(x) : 1 / x;
}

}  // namespace lanewise::algo::detail
