#pragma once
// What Apple's <math.h> has in place of `exp10` and `sincos`.

#include "real_maths.hpp"

template <class Real>
struct SineAndCosine {
    Real sine, cosine;
};
template struct SineAndCosine<float>;
template struct SineAndCosine<double>;

extern "C" {

float __exp10f(float x) noexcept { return __builtin_exp10f(x); }
double __exp10(double x) noexcept { return __builtin_exp10(x); }
SineAndCosine<float> __sincosf_stret(float x) noexcept { return {real::sin(x), real::cos(x)}; }
SineAndCosine<double> __sincos_stret(double x) noexcept { return {real::sin(x), real::cos(x)}; }

}  // extern "C"
