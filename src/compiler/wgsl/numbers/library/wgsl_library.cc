// The maths that WGSL lacks, or promises too little of. The build optimises this file into bitcode, which
// float_functions.cpp embeds. Each function must end up with no call, table or variable in memory.

#pragma clang attribute push(__attribute__((always_inline)), apply_to = function)
#include "special.hpp"
#pragma clang attribute pop

using namespace lanewise::wgsl_library;

/// Defines `@wgsl.library.NAME`, where `name` is that of a C function without its `f`, or of an LLVM intrinsic.
#define LW_DEFINE(name, parameters, ...)                      \
    auto define_##name parameters asm("wgsl.library." #name); \
    auto define_##name parameters { return __VA_ARGS__; }

namespace {

[[gnu::always_inline]] float round_away(float x) {
    const float whole = __builtin_truncf(x);
    return with_sign_of(x, absolute(whole) + (absolute(x - whole) >= 0.5F ? 1.F : 0));
}

[[gnu::always_inline]] float nearest_remainder(float x, float y) {
    const auto [rest, has_odd_quotient] = divide_exactly(x, y);
    const bool is_beyond = 2 * rest > absolute(y) || (2 * rest == absolute(y) && has_odd_quotient);
    return negate_if(has_sign(x), is_beyond ? rest - absolute(y) : rest);
}

[[gnu::always_inline]] bool has_exponent(float x) { return is_finite(x) && !is_zero(x); }

/// Unlike fmin and fmax, these put -0 below 0 and keep a NaN.
[[gnu::always_inline]] float extreme(bool lowest, float x, float y) {
    if (is_nan(x) || is_nan(y)) return not_a_number;
    return (x < y || (has_sign(x) && !has_sign(y))) == lowest ? x : y;
}

}  // namespace

LW_DEFINE(half_from_float, (Word bits), static_cast<uint16_t>(narrow<Half, Single>(bits)))
LW_DEFINE(bfloat_from_float, (Word bits), static_cast<uint16_t>(narrow<Brain, Single>(bits)))
LW_DEFINE(half_from_double, (Double::Bits bits), static_cast<uint16_t>(narrow<Half, Double>(bits)))
LW_DEFINE(bfloat_from_double, (Double::Bits bits), static_cast<uint16_t>(narrow<Brain, Double>(bits)))
LW_DEFINE(float_from_double, (Double::Bits bits), narrow<Single, Double>(bits))
LW_DEFINE(double_from_float, (Word bits), widen(from_bits(bits)))

LW_DEFINE(round, (float x), round_away(x))
LW_DEFINE(lround, (float x), static_cast<int64_t>(round_away(x)))
LW_DEFINE(llround, (float x), static_cast<int64_t>(round_away(x)))
LW_DEFINE(lrint, (float x), static_cast<int64_t>(__builtin_rintf(x)))
LW_DEFINE(llrint, (float x), static_cast<int64_t>(__builtin_rintf(x)))
LW_DEFINE(modf_first, (float x), with_sign_of(x, is_infinite(x) ? 0 : x - __builtin_truncf(x)))
LW_DEFINE(modf_second, (float x), __builtin_truncf(x))
LW_DEFINE(frexp_first, (float x), has_exponent(x) ? with_sign_of(x, pack({unpack(x).significand, -1})) : x)
LW_DEFINE(frexp_second, (float x), has_exponent(x) ? unpack(x).exponent + 1 : 0)
LW_DEFINE(ilogb, (float x), has_exponent(x) ? unpack(x).exponent : is_infinite(x) ? INT32_MAX : INT32_MIN)
LW_DEFINE(logb, (float x),
          has_exponent(x) ? static_cast<float>(unpack(x).exponent)
          : is_zero(x)    ? -infinity
                          : absolute(x))
LW_DEFINE(ldexp, (float x, int exponent), scale(x, exponent))
LW_DEFINE(scalbn, (float x, int exponent), scale(x, exponent))
LW_DEFINE(nextafter, (float x, float y), next_after(x, y))
LW_DEFINE(fmod, (float x, float y), with_sign_of(x, divide_exactly(x, y).rest))
LW_DEFINE(remainder, (float x, float y), nearest_remainder(x, y))
LW_DEFINE(fdim, (float x, float y), is_nan(x) || is_nan(y) ? not_a_number : x > y ? x - y : 0)
LW_DEFINE(minimum, (float x, float y), extreme(true, x, y))
LW_DEFINE(maximum, (float x, float y), extreme(false, x, y))

LW_DEFINE(log, (float x), natural_log(x))
LW_DEFINE(log2, (float x), logarithm(x, 1, 0, log2_e))
LW_DEFINE(log10, (float x), logarithm(x, 0.301025391F, 4.60503898e-6F, 0.434294482F))
LW_DEFINE(log1p, (float x), log_of_one_plus(x))
LW_DEFINE(expm1, (float x), exp_minus_one(x))
LW_DEFINE(exp10, (float x), power(10, x))
LW_DEFINE(pow, (float x, float y), power(x, y))
LW_DEFINE(powi, (float x, int exponent), whole_power<32>(x, exponent))
LW_DEFINE(cbrt, (float x), cube_root(x))
LW_DEFINE(hypot, (float x, float y), hypotenuse(x, y))
LW_DEFINE(sinh, (float x), hyperbolic_sine(x))
LW_DEFINE(cosh, (float x), hyperbolic_cosine(x))
LW_DEFINE(tanh, (float x), hyperbolic_tangent(x))
LW_DEFINE(asinh, (float x), area_sine(x))
LW_DEFINE(acosh, (float x), area_cosine(x))
LW_DEFINE(atanh, (float x), area_tangent(x))

LW_DEFINE(sin, (float x), sine(x))
LW_DEFINE(cos, (float x), cosine(x))
LW_DEFINE(sincos_first, (float x), sine(x))
LW_DEFINE(sincos_second, (float x), cosine(x))
LW_DEFINE(tan, (float x), tangent(x))
LW_DEFINE(asin, (float x), arc_tangent(x, other_leg(x)))
LW_DEFINE(acos, (float x), arc_tangent(other_leg(x), x))
LW_DEFINE(atan, (float x), arc_tangent(x, 1))
LW_DEFINE(atan2, (float y, float x), arc_tangent(y, x))

LW_DEFINE(erf, (float x), error_function(x))
LW_DEFINE(erfc, (float x), complementary_error(x))
LW_DEFINE(tgamma, (float x), gamma(x))
LW_DEFINE(lgamma, (float x), log_gamma(x))
LW_DEFINE(j0, (float x), bessel(x).j0)
LW_DEFINE(j1, (float x), negate_if(has_sign(x), bessel(x).j1))
LW_DEFINE(jn, (int order, float x), bessel_j(order, x))
LW_DEFINE(y0, (float x), bessel_y(0, x))
LW_DEFINE(y1, (float x), bessel_y(1, x))
LW_DEFINE(yn, (int order, float x), bessel_y(order, x))
