#pragma once
// The error, gamma and Bessel functions. Each fitted polynomial interpolates its function at Chebyshev's nodes.

#include "angles.hpp"

namespace lanewise::wgsl_library {

/// erf(x) for |x| up to 1.
inline float small_erf(float x) {
    return x * polynomial(x * x, 1.12837917F, -0.376126267F, 0.112835947F, -0.026854212F, 0.00518908742F,
                          -0.000801686428F, 7.87587505e-05F);
}

/// erfc(|x|). With t = 2 / (2 + |x|), erfc(|x|) e^(x²) / t is smooth in t.
inline float upper_erfc(float x) {
    if (absolute(x) > 10.2F) return 0;
    const float t = 2 / (2 + absolute(x));
    return exponential(-x * x) *
           (t * polynomial(t - 0.5F, 0.510791348F, 0.687160945F, 0.558945213F, 0.145741892F, -0.172105812F,
                           -0.102888001F, 0.0984107716F, 0.0452372122F, -0.0718601864F, 0.0182356397F));
}

inline float error_function(float x) { return absolute(x) < 1 ? small_erf(x) : with_sign_of(x, 1 - upper_erfc(x)); }
inline float complementary_error(float x) { return is_zero(x) ? 1 : has_sign(x) ? 2 - upper_erfc(x) : upper_erfc(x); }

/// gamma(1 + t) - 1 for t from 0 to 1. It is exact at both ends.
inline float gamma_less_one(float t) {
    return t * (t - 1) *
           polynomial(t - 0.5F, 0.455092313F, -0.1293536F, 0.16111244F, -0.0882331816F, 0.0659729902F, -0.0429103214F,
                      0.0280651358F, -0.0187094409F, 0.0173390993F, -0.0115695717F);
}

inline float gamma(float x) {
    if (is_zero(x)) return with_sign_of(x, infinity);
    const float whole = __builtin_floorf(x);
    if (is_nan(x) || (has_sign(x) && whole == x)) return not_a_number;
    if (x > 36) return infinity;
    if (x < -48) return negate_if((static_cast<int>(whole) & 1) != 0, 0);
    const int count = static_cast<int>(whole);
    float result = 1 + gamma_less_one(x - whole);
    for (int step = 1; step < count; ++step) result *= x - static_cast<float>(step);
    for (int step = 0; step <= -count; ++step) result /= x + static_cast<float>(step);
    return result;
}

/// For a positive `x`: Stirling's series, or the recurrence down to 1.
inline float positive_log_gamma(float x) {
    if (x >= 8) {
        const float series = polynomial(1 / (x * x), 1.F / 12, -1.F / 360) / x;
        return multiply_add(x - 0.5F, natural_log(x) - 1, 0.418938533F + series);
    }
    const float whole = __builtin_floorf(x);
    float product = whole == 0 ? x : 1;
    for (int step = 1; step < static_cast<int>(whole); ++step) product *= x - static_cast<float>(step);
    return log_near_one(gamma_less_one(x - whole)) + negate_if(whole == 0, natural_log(product));
}

inline float log_gamma(float x) {
    if (!is_finite(x)) return absolute(x);
    const float positive = positive_log_gamma(absolute(x));
    if (!has_sign(x) || absolute(x) < 0x1p-24F) return positive;
    const float from_pole = x - __builtin_rintf(x);
    return from_pole == 0 ? infinity : natural_log(absolute(pi / (x * sine(pi * from_pole)))) - positive;
}

/// Of orders 0 and 1.
struct Bessel {
    float j0, j1, y0, y1;
};

/// J(order) / J(order - 1), from the ratio one order up.
inline float bessel_ratio(float x, int order, float above) {
    const float divisor = multiply_add(-x, above, 2 * static_cast<float>(order));
    return x / (divisor == 0 ? 1e-7F : divisor);
}

/// Miller's recurrence on ratios, and Neumann's series for Y. Each sum is relative to J of the order reached.
inline Bessel bessel_by_recurrence(float x) {
    float ratio = 0;
    float for_norm = 0;
    float for_y0 = 0;
    float for_y1 = 0;
#pragma nounroll
    for (int order = 32; order > 0; --order) {
        ratio = bessel_ratio(x, order, ratio);
        const auto k = static_cast<float>(order >> 1);
        const float sign = (order & 2) != 0 ? -1 : 1;
        const bool is_even = order % 2 == 0;
        for_norm = ratio * (for_norm + (is_even ? 2.F : 0));
        for_y0 = ratio * (for_y0 + (is_even ? sign / k : 0));
        for_y1 = ratio * (for_y1 + (is_even || order == 1 ? 0 : sign * (2 * k + 1) / (k * (k + 1))));
    }
    constexpr float euler = 0.577215665F;
    const float j0 = 1 / (1 + for_norm);
    const float slope = natural_log(x) + (euler - ln_2);
    const float y1 = is_zero(x) ? -infinity : 2 / pi * j0 * ((slope - 1) * ratio - 1 / x - for_y1);
    return {j0, j0 * ratio, 2 / pi * j0 * (slope - 2 * for_y0), y1};
}

/// Hankel's expansion.
inline Bessel bessel_far_out(float x) {
    const float t = 1 / x;
    const float p0 = polynomial(t * t, 1.F, -9.F / 128, 3675.F / 32768, -0.572501421F);
    const float q0 = t * polynomial(t * t, -1.F / 8, 75.F / 1024, -0.227108002F, 1.72772750F);
    const float p1 = polynomial(t * t, 1.F, 15.F / 128, -4725.F / 32768, 0.676592588F);
    const float q1 = t * polynomial(t * t, 3.F / 8, -105.F / 1024, 0.277576447F, -1.99353173F);
    const Angle angle = reduce(x);
    const float size = square_root(t / pi);
    const float c = size * (cosine_of(angle) + sine_of(angle));
    const float s = size * (sine_of(angle) - cosine_of(angle));
    return {p0 * c - q0 * s, p1 * s + q1 * c, p0 * s + q0 * c, q1 * s - p1 * c};
}

/// At |x|.
inline Bessel bessel(float x) {
    return absolute(x) < 12 ? bessel_by_recurrence(absolute(x)) : bessel_far_out(absolute(x));
}

/// From orders 0 and 1 to `order`, which is stable for Y, and for J up to order `x`.
inline float raise_order(float x, int order, float lower, float upper) {
    for (int at = 1; at < order && is_finite(upper); ++at) {
        const float next = multiply_add(2 * static_cast<float>(at) / x, upper, -lower);
        lower = upper;
        upper = next;
    }
    return order == 0 ? lower : upper;
}

inline float bessel_j(int order, float x) {
    const int size = order < 0 ? -order : order;
    const float a = absolute(x);
    const Bessel first = bessel(a);
    const int stable = a < static_cast<float>(size) ? static_cast<int>(a) : size;
    float result = raise_order(a, stable, first.j0, first.j1);
    float ratio = 0;
    const int start = size > stable ? size + 16 + static_cast<int>(square_root(40 * static_cast<float>(size))) : 0;
    for (int at = start; at > stable; --at) {
        ratio = bessel_ratio(a, at, ratio);
        if (at <= size) result *= ratio;
    }
    return negate_if(size % 2 == 1 && (order < 0) != has_sign(x), result);
}

inline float bessel_y(int order, float x) {
    if (x < 0) return not_a_number;
    const int size = order < 0 ? -order : order;
    const Bessel first = bessel(x);
    return negate_if(size % 2 == 1 && order < 0, raise_order(x, size, first.y0, first.y1));
}

}  // namespace lanewise::wgsl_library
