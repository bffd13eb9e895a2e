#pragma once
// What <cmath> would give, for a platform whose headers are not at hand.

namespace real {

#define LW_UNARY_BUILTIN(name)                                    \
    inline float name(float x) { return __builtin_##name##f(x); } \
    inline double name(double x) { return __builtin_##name(x); }
#define LW_BINARY_BUILTIN(name)                                               \
    inline float name(float x, float y) { return __builtin_##name##f(x, y); } \
    inline double name(double x, double y) { return __builtin_##name(x, y); }

LW_UNARY_BUILTIN(asinh)
LW_UNARY_BUILTIN(cos)
LW_UNARY_BUILTIN(cosh)
LW_UNARY_BUILTIN(exp)
LW_UNARY_BUILTIN(fabs)
LW_UNARY_BUILTIN(log)
LW_UNARY_BUILTIN(log1p)
LW_UNARY_BUILTIN(sin)
LW_UNARY_BUILTIN(sinh)
LW_UNARY_BUILTIN(sqrt)
LW_BINARY_BUILTIN(atan2)
LW_BINARY_BUILTIN(copysign)
LW_BINARY_BUILTIN(fmax)
LW_BINARY_BUILTIN(fmin)
LW_BINARY_BUILTIN(hypot)

bool isfinite(auto x) { return __builtin_isfinite(x); }
bool isinf(auto x) { return __builtin_isinf(x); }
bool isnan(auto x) { return __builtin_isnan(x); }

}  // namespace real
