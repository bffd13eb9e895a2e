#pragma once
// Logarithms, powers, roots and the hyperbolic functions. Of WGSL's own they use only exp, exp2 and sqrt.

#include "formats.hpp"

namespace lanewise::wgsl_library {

constexpr float ln_2 = 0.693147181F;
constexpr float log2_e = 1.44269504F;

inline float exponential(float x) { return __builtin_expf(x); }
inline float square_root(float x) { return __builtin_sqrtf(x); }
inline float multiply_add(float a, float b, float c) { return __builtin_fmaf(a, b, c); }

/// The constant term comes first.
template <class... Rest>
float polynomial(float x, float first, Rest... rest) {
    if constexpr (sizeof...(rest) == 0) {
        return first;
    } else {
        return multiply_add(polynomial(x, rest...), x, first);
    }
}

/// ln(1 + f) as 2 atanh(f / (2 + f)), for 1 + f within a factor of sqrt(2) of 1.
inline float log_near_one(float f) {
    const float s = f / (2 + f);
    return multiply_add(s, multiply_add(s * s, polynomial(s * s, 2.F / 3, 2.F / 5, 2.F / 7, 2.F / 9), -f), f);
}

/// ln |x| = twos * ln 2 + rest.
struct Logarithm {
    float twos;
    float rest;
};

inline Logarithm split_logarithm(float x) {
    constexpr Word root_two = 0xB5'04F3;
    const Unpacked parts = unpack(x);
    const Word halves = parts.significand > root_two ? 1 : 0;
    const float near_one = from_bits(bits_of(leading_part(parts)) - (halves << 23));
    return {static_cast<float>(parts.exponent + static_cast<int>(halves)), log_near_one(near_one - 1)};
}

/// In the base where 2 has the logarithm `two_high + two_low`, and e has `of_e`. `two_high` has at most 16 bits.
inline float logarithm(float x, float two_high, float two_low, float of_e) {
    const auto [twos, rest] = split_logarithm(x);
    const float result = multiply_add(twos, two_high, multiply_add(twos, two_low, rest * of_e));
    return is_zero(x) ? -infinity : has_sign(x) ? not_a_number : is_finite(x) ? result : x;
}

inline float natural_log(float x) { return logarithm(x, 0.693145752F, 1.42860677e-6F, 1); }

inline float log_of_one_plus(float x) {
    if (magnitude(x) < bits_of(0x1p-24F)) return x;
    return absolute(x) < 0.29F ? log_near_one(x) : natural_log(1 + x);
}

inline float exp_minus_one(float x) {
    if (magnitude(x) >= bits_of(0.5F)) return exponential(x) - 1;
    return x * polynomial(x, 1.F, 1.F / 2, 1.F / 6, 1.F / 24, 1.F / 120, 1.F / 720, 1.F / 5040, 1.F / 40320);
}

/// By squaring, over the low `Bits` bits of the exponent's size.
template <int Bits>
float whole_power(float x, int exponent) {
    const Word size = exponent < 0 ? -static_cast<Word>(exponent) : static_cast<Word>(exponent);
    float result = 1;
#pragma unroll
    for (int bit = 0; bit < Bits; ++bit, x *= x) result *= (size >> bit & 1) != 0 ? x : 1;
    return exponent < 0 ? 1 / result : result;
}

/// |x|^y for finite operands. The largest term of the exponent is exact, so that only a small one is rounded.
inline float real_power(float x, float y) {
    const auto [twos, rest] = split_logarithm(x);
    const float y_high = from_bits(bits_of(y) & ~0xFFFU);
    const float large = y_high * twos;
    const float small = multiply_add(y - y_high, twos, y * (rest * log2_e));
    const float estimate = y * multiply_add(rest, log2_e, twos);
    if (absolute(estimate) > 200) return estimate > 0 ? infinity : 0;
    const float whole = __builtin_rintf(estimate);
    const int half = static_cast<int>(whole) >> 1;
    return __builtin_exp2f(large - whole + small) * power_of_two(half) * power_of_two(static_cast<int>(whole) - half);
}

/// Small whole exponents multiply, so that 3^2 is exactly 9.
inline float power(float x, float y) {
    if (is_zero(y) || bits_of(x) == bits_of(1)) return 1;
    if (is_nan(x) || is_nan(y)) return not_a_number;
    const bool is_whole = __builtin_truncf(y) == y;
    const bool is_odd = is_whole && absolute(y) < 0x1p24F && (static_cast<int>(y) & 1) != 0;
    if (is_zero(x) || is_infinite(x) || is_infinite(y)) {
        if (magnitude(x) == bits_of(1)) return 1;
        return negate_if(is_odd && has_sign(x), (magnitude(x) > bits_of(1)) != has_sign(y) ? infinity : 0);
    }
    const bool keeps_normal = y > 0 || absolute(x) > 0x1p-8F;
    if (is_whole && absolute(y) < 16 && keeps_normal) return whole_power<4>(x, static_cast<int>(y));
    if (has_sign(x) && !is_whole) return not_a_number;
    return negate_if(is_odd && has_sign(x), real_power(x, y));
}

inline float cube_root(float x) {
    if (is_zero(x) || !is_finite(x)) return x;
    const Unpacked parts = unpack(x);
    const int third = (parts.exponent + 150) / 3 - 50;
    const float reduced = leading_part(parts) * power_of_two(parts.exponent - 3 * third);
    // A float's bits are nearly its logarithm.
    float root = from_bits(bits_of(reduced) / 3 + bits_of(1) / 3 * 2);
#pragma unroll
    for (int step = 0; step < 3; ++step) root -= multiply_add(root * root, root, -reduced) / (3 * root * root);
    return with_sign_of(x, root * power_of_two(third));
}

inline float hypotenuse(float x, float y) {
    if (is_infinite(x) || is_infinite(y)) return infinity;
    const Word larger = magnitude(x) > magnitude(y) ? magnitude(x) : magnitude(y);
    const int exponent = clamp(static_cast<int>(larger >> 23) - Single::bias, -126, 126);
    x *= power_of_two(-exponent);
    y *= power_of_two(-exponent);
    return square_root(multiply_add(x, x, y * y)) * power_of_two(exponent);
}

/// e^|x| / 2, which is finite a little beyond where e^|x| is.
inline float half_exponential(float x) { return exponential(absolute(x) - ln_2); }

inline float hyperbolic_sine(float x) {
    if (absolute(x) < 1) return x * polynomial(x * x, 1.F, 1.F / 6, 1.F / 120, 1.F / 5040, 1.F / 362880);
    const float half = half_exponential(x);
    return with_sign_of(x, half - 0.25F / half);
}

inline float hyperbolic_cosine(float x) {
    if (absolute(x) < 0.5F) return polynomial(x * x, 1.F, 1.F / 2, 1.F / 24, 1.F / 720, 1.F / 40320);
    const float half = half_exponential(x);
    return half + 0.25F / half;
}

inline float hyperbolic_tangent(float x) {
    const float near_zero = x * polynomial(x * x, 1.F, -1.F / 3, 2.F / 15, -17.F / 315, 62.F / 2835, -1382.F / 155925);
    const float far = absolute(x) > 10 ? 1 : 1 - 2 / (exponential(2 * absolute(x)) + 1);
    return is_nan(x) ? x : absolute(x) < 0.4F ? near_zero : with_sign_of(x, far);
}

/// Beyond this, 1 is nothing beside x².
constexpr float large_for_squares = 4096;

inline float area_sine(float x) {
    const float a = absolute(x);
    const bool is_large = a > large_for_squares;
    const float result = log_of_one_plus(is_large ? a - 1 : a + a * a / (1 + square_root(multiply_add(a, a, 1))));
    return with_sign_of(x, result + (is_large ? ln_2 : 0));
}

inline float area_cosine(float x) {
    if (x < 1) return not_a_number;
    const float t = x - 1;
    const bool is_large = x > large_for_squares;
    return log_of_one_plus(is_large ? t : t + square_root(t * (t + 2))) + (is_large ? ln_2 : 0);
}

inline float area_tangent(float x) {
    const float a = absolute(x);
    if (magnitude(x) > bits_of(1)) return not_a_number;
    return with_sign_of(x, a == 1 ? infinity : 0.5F * log_of_one_plus(2 * a / (1 - a)));
}

}  // namespace lanewise::wgsl_library
