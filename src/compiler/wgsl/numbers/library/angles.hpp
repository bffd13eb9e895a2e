#pragma once
// The circular functions and their inverses. WGSL's own promise only 11 bits, and only within a half turn.

#include "exponentials.hpp"

namespace lanewise::wgsl_library {

constexpr float pi = 3.14159265F;

/// |x| = quarters * pi / 2 + rest, modulo a whole turn, with the rest within pi / 4.
struct Angle {
    Word quarters;
    float rest;
};

/// The 32 bits of 2 / pi that start `position` bits after the point, for a position from -32 to 191.
inline Word two_over_pi(int position) {
    const auto pick = [index = (position + 32) >> 5](auto... words) {
        Word found = 0;
        int at = 0;
        ((found = index >= at++ ? words : found), ...);
        return found;
    };
    const Word high = pick(0U, 0xA2F9836EU, 0x4E441529U, 0xFC2757D1U, 0xF534DDC0U, 0xDB629599U, 0x3C439041U);
    const Word low = pick(0xA2F9836EU, 0x4E441529U, 0xFC2757D1U, 0xF534DDC0U, 0xDB629599U, 0x3C439041U, 0xFE5163ABU);
    return high << (position & 31) | low >> 1 >> (~position & 31);
}

/// Payne and Hanek's reduction, in integers: WGSL may reassociate the float sums that a cheaper one would rest on.
inline Angle reduce(float x) {
    if (absolute(x) <= pi / 4) return {0, absolute(x)};
    const Word significand = magnitude(x) % Single::hidden | Single::hidden;
    // Earlier bits of 2 / pi give only whole turns.
    const int first = static_cast<int>(magnitude(x) >> 23) - Single::bias - 25;
    uint64_t turns = uint64_t{significand} * two_over_pi(first + 32);
    turns += uint64_t{significand * two_over_pi(first)} << 32;
    turns += (significand >> 8) * (two_over_pi(first + 64) >> 16) >> 8;

    const auto high = static_cast<Word>(turns >> 32);
    const auto fraction = static_cast<int64_t>(turns << 2);
    const auto size = static_cast<uint64_t>(fraction < 0 ? ~fraction : fraction);
    const float rest = multiply_add(static_cast<float>(static_cast<Word>(size)), 0x1p-32F,
                                    static_cast<float>(static_cast<Word>(size >> 32)));
    return {(high + (1U << 29)) >> 30, negate_if(fraction < 0, rest * (pi / 2 * 0x1p-32F))};
}

inline float sine_of(Angle angle) {
    const float x = angle.rest;
    const float square = x * x;
    const float odd = multiply_add(x * square, polynomial(square, -1.F / 6, 1.F / 120, -1.F / 5040, 1.F / 362880), x);
    const float even = polynomial(square, 1.F, -1.F / 2, 1.F / 24, -1.F / 720, 1.F / 40320);
    return negate_if((angle.quarters & 2) != 0, (angle.quarters & 1) != 0 ? even : odd);
}

inline float cosine_of(Angle angle) { return sine_of({angle.quarters + 1, angle.rest}); }

inline float sine(float x) { return is_finite(x) ? negate_if(has_sign(x), sine_of(reduce(x))) : not_a_number; }
inline float cosine(float x) { return is_finite(x) ? cosine_of(reduce(x)) : not_a_number; }

inline float tangent(float x) {
    const Angle angle = reduce(x);
    return is_finite(x) ? negate_if(has_sign(x), sine_of(angle) / cosine_of(angle)) : not_a_number;
}

/// For `x` from 0 to 1.
inline float small_arc_tangent(float x) {
    const bool is_turned = x > 0.41421356F;
    const float t = is_turned ? (x - 1) / (x + 1) : x;
    const float series = polynomial(t * t, 1.F, -1.F / 3, 1.F / 5, -1.F / 7, 1.F / 9, -1.F / 11, 1.F / 13, -1.F / 15);
    return multiply_add(t, series, is_turned ? pi / 4 : 0);
}

inline float arc_tangent(float y, float x) {
    const bool is_steep = magnitude(y) > magnitude(x);
    const float smaller = absolute(is_steep ? x : y);
    const float larger = absolute(is_steep ? y : x);
    // WGSL divides accurately only by what is below 2^126.
    const float factor = larger > 0x1p100F ? 0.25F : 1;
    const float ratio = is_zero(smaller) ? 0 : is_infinite(smaller) ? 1 : smaller * factor / (larger * factor);
    float angle = small_arc_tangent(ratio);
    if (is_steep) angle = pi / 2 - angle;
    if (has_sign(x)) angle = pi - angle;
    return is_nan(x) || is_nan(y) ? not_a_number : with_sign_of(y, angle);
}

/// sqrt(1 - x²).
inline float other_leg(float x) { return absolute(x) > 1 ? not_a_number : square_root((1 - x) * (1 + x)); }

}  // namespace lanewise::wgsl_library
