#pragma once
// The encodings of floats. This is all integer code, which no driver may round, reorder or flush to zero.

#include <stdint.h>  // NOLINT(modernize-deprecated-headers): Clang has its own, which needs no platform.

namespace lanewise::wgsl_library {

using Word = uint32_t;

template <class Unsigned, int ExponentBits, int FractionBits>
struct Format {
    using Bits = Unsigned;
    static constexpr int fraction_bits = FractionBits;
    static constexpr int bias = (1 << (ExponentBits - 1)) - 1;
    static constexpr Bits hidden = Bits{1} << FractionBits;
    static constexpr Bits sign = hidden << ExponentBits;
    static constexpr Bits infinity = sign - hidden;
    static constexpr Bits quiet = hidden / 2;
};

using Half = Format<Word, 5, 10>;
using Brain = Format<Word, 8, 7>;
using Single = Format<Word, 8, 23>;
using Double = Format<uint64_t, 11, 52>;

constexpr float infinity = __builtin_inff();
constexpr float not_a_number = __builtin_nanf("");

inline Word bits_of(float x) { return __builtin_bit_cast(Word, x); }
inline float from_bits(Word bits) { return __builtin_bit_cast(float, bits); }
inline Word magnitude(float x) { return bits_of(x) & ~Single::sign; }
inline bool is_nan(float x) { return magnitude(x) > Single::infinity; }
inline bool is_infinite(float x) { return magnitude(x) == Single::infinity; }
inline bool is_finite(float x) { return magnitude(x) < Single::infinity; }
inline bool is_zero(float x) { return magnitude(x) == 0; }
inline bool has_sign(float x) { return bits_of(x) >= Single::sign; }
inline float absolute(float x) { return __builtin_fabsf(x); }
inline float with_sign_of(float sign, float x) { return __builtin_copysignf(x, sign); }
inline float negate_if(bool condition, float x) { return condition ? -x : x; }
inline int clamp(int value, int low, int high) { return value < low ? low : value > high ? high : value; }

/// For an exponent from -126 to 127.
inline float power_of_two(int exponent) { return from_bits(static_cast<Word>(exponent + Single::bias) << 23); }

/// To the nearest, with ties to even. The shift is at least 1.
template <class Bits>
Bits shift_rounding(Bits value, int shift) {
    return (value + (Bits{1} << (shift - 1)) - 1 + (value >> shift & 1)) >> shift;
}

/// The magnitude `significand * 2^(exponent - 23)`, with bit 23 of the significand its highest.
struct Unpacked {
    Word significand;
    int exponent;
};

/// For a finite `x` but zero.
inline Unpacked unpack(float x) {
    const Word size = magnitude(x);
    if (size >= Single::hidden)
        return {size % Single::hidden | Single::hidden, static_cast<int>(size >> 23) - Single::bias};
    const int shift = __builtin_clzg(size, 32) - 8;
    return {size << shift, 1 - Single::bias - shift};
}

inline float pack(Unpacked value) {
    const int biased = value.exponent + Single::bias;
    if (biased >= 255) return infinity;
    if (biased <= 0) return from_bits(shift_rounding(value.significand, clamp(1 - biased, 1, 25)));
    return from_bits((static_cast<Word>(biased - 1) << 23) + value.significand);
}

/// From 1 to 2.
inline float leading_part(Unpacked value) { return from_bits(value.significand | bits_of(1)); }

template <class To, class From>
typename To::Bits narrow(typename From::Bits bits) {
    using Bits = typename From::Bits;
    constexpr int dropped = From::fraction_bits - To::fraction_bits;
    constexpr int rebias = From::bias - To::bias;
    const Bits size = bits & ~From::sign;
    const int exponent = static_cast<int>(size >> From::fraction_bits);
    const bool is_subnormal = rebias > 0 && exponent <= rebias;
    const Bits value = is_subnormal ? size % From::hidden | From::hidden : size - (Bits{rebias} << From::fraction_bits);
    const int shift = is_subnormal ? clamp(dropped + rebias + 1 - exponent, 1, From::fraction_bits + 2) : dropped;
    Bits result = shift_rounding(value, shift);
    if (result > To::infinity) result = To::infinity;
    if (size > From::infinity) result = To::infinity | To::quiet | (size >> dropped) % To::hidden;
    return static_cast<typename To::Bits>(result) | (bits >= From::sign ? To::sign : 0);
}

inline Double::Bits widen(float x) {
    using Bits = Double::Bits;
    constexpr int added = Double::fraction_bits - Single::fraction_bits;
    const Unpacked parts = unpack(x);
    Bits size = (static_cast<Bits>(parts.exponent + Double::bias - 1) << 52) + (Bits{parts.significand} << added);
    if (is_zero(x)) size = 0;
    if (!is_finite(x)) size |= Double::infinity | (is_nan(x) ? Double::quiet : 0);
    return size | (has_sign(x) ? Double::sign : 0);
}

/// `ldexp`.
inline float scale(float x, int exponent) {
    if (is_zero(x) || !is_finite(x)) return x;
    const Unpacked parts = unpack(x);
    return with_sign_of(x, pack({parts.significand, parts.exponent + clamp(exponent, -512, 512)}));
}

inline float next_after(float x, float y) {
    if (is_nan(x) || is_nan(y)) return not_a_number;
    const auto rank = [](float value) {
        return static_cast<int>(has_sign(value) ? -magnitude(value) : magnitude(value));
    };
    if (rank(x) == rank(y)) return y;
    if (is_zero(x)) return from_bits((bits_of(y) & Single::sign) + 1);
    return from_bits((rank(x) < rank(y)) != has_sign(x) ? bits_of(x) + 1 : bits_of(x) - 1);
}

struct Division {
    float rest;  ///< Without a sign.
    bool has_odd_quotient;
};

/// Long division of the significands, eight bits a step.
inline Division divide_exactly(float x, float y) {
    if (!is_finite(x) || is_nan(y) || is_zero(y)) return {not_a_number, false};
    if (magnitude(x) < magnitude(y)) return {from_bits(magnitude(x)), false};
    const Unpacked dividend = unpack(x);
    const Unpacked divisor = unpack(y);
    Word rest = dividend.significand;
    Word quotient = 0;
    int left = dividend.exponent - divisor.exponent;
    do {
        rest <<= clamp(left, 0, 8);
        quotient = rest / divisor.significand;
        rest -= quotient * divisor.significand;
        left -= 8;
    } while (left > 0);
    return {scale(static_cast<float>(rest), divisor.exponent - 23), quotient % 2 == 1};
}

}  // namespace lanewise::wgsl_library
