#pragma once
// Complex functions in terms of real ones. Branch cuts follow the sign of zero, as in C's Annex G.
// A function of floats uses no double, since not every device has them.

#include "real_maths.hpp"

template <class Real>
struct Complex {
    Real re, im;
};

inline Complex<float> split(_Complex float z) { return {__real__ z, __imag__ z}; }
inline Complex<double> split(_Complex double z) { return {__real__ z, __imag__ z}; }
inline _Complex float join(Complex<float> z) { return __builtin_complex(z.re, z.im); }
inline _Complex double join(Complex<double> z) { return __builtin_complex(z.re, z.im); }

template <class Real>
inline constexpr Real infinity = __builtin_inff();

template <class Real>
bool is_infinite(Complex<Real> z) {
    return real::isinf(z.re) || real::isinf(z.im);
}

/// An infinite number's direction: each part becomes one or zero, and keeps its sign.
template <class Real>
Complex<Real> direction(Complex<Real> z) {
    return {real::copysign(Real(real::isinf(z.re)), z.re), real::copysign(Real(real::isinf(z.im)), z.im)};
}

template <class Real>
Complex<Real> times_i(Complex<Real> z) {
    return {-z.im, z.re};
}

template <class Real>
Complex<Real> over_i(Complex<Real> z) {
    return {z.im, -z.re};
}

template <class Real>
Complex<Real> product(Complex<Real> z, Complex<Real> w) {
    const auto multiply = [](Complex<Real> p, Complex<Real> q) {
        return Complex<Real>{p.re * q.re - p.im * q.im, p.re * q.im + p.im * q.re};
    };
    const Complex<Real> plain = multiply(z, w);
    if (!real::isnan(plain.re) || !real::isnan(plain.im) || (!is_infinite(z) && !is_infinite(w))) return plain;
    // Infinity times anything but zero is infinite, even where the formula meets infinity times zero.
    const auto finite = [](Complex<Real> p) {
        return is_infinite(p) ? direction(p)
                              : Complex<Real>{real::isnan(p.re) ? 0 : p.re, real::isnan(p.im) ? 0 : p.im};
    };
    const Complex<Real> way = multiply(finite(z), finite(w));
    return {infinity<Real> * way.re, infinity<Real> * way.im};
}

/// Smith's method, which never squares the divisor.
template <class Real>
Complex<Real> quotient(Complex<Real> z, Complex<Real> w) {
    if (w.re == 0 && w.im == 0) {
        const Real scale = real::copysign(infinity<Real>, w.re);
        return {scale * z.re, scale * z.im};
    }
    Real scale = 1;
    if (is_infinite(z) != is_infinite(w)) {
        scale = is_infinite(z) ? infinity<Real> : 0;
        z = is_infinite(z) ? direction(z) : z;
        w = is_infinite(w) ? direction(w) : w;
    }
    if (real::fabs(w.re) < real::fabs(w.im)) {
        z = over_i(z);
        w = over_i(w);
    }
    const Real ratio = w.im / w.re;
    const Real divisor = w.re + w.im * ratio;
    return {scale * ((z.re + z.im * ratio) / divisor), scale * ((z.im - z.re * ratio) / divisor)};
}

template <class Real>
Complex<Real> projection(Complex<Real> z) {
    return is_infinite(z) ? Complex<Real>{infinity<Real>, real::copysign(Real{0}, z.im)} : z;
}

template <class Real>
Complex<Real> square_root(Complex<Real> z) {
    if (real::isinf(z.im)) return {infinity<Real>, z.im};
    if (z.re == 0 && z.im == 0) return {0, z.im};
    // Scaling keeps the sum from overflowing, or from losing bits among the subnormals.
    const bool large = real::fabs(z.re) > 1 || real::fabs(z.im) > 1;
    const Real scale = large ? Real{0.25} : Real{0x1p54};
    const Real sum = real::fabs(scale * z.re) + real::hypot(scale * z.re, scale * z.im);
    const Real larger = real::sqrt(sum / 2) * (large ? Real{2} : Real{0x1p-27});
    const Real smaller = real::fabs(z.im) / (2 * larger);
    return z.re >= 0 ? Complex<Real>{larger, real::copysign(smaller, z.im)}
                     : Complex<Real>{smaller, real::copysign(larger, z.im)};
}

template <class Real>
Complex<Real> exponential(Complex<Real> z) {
    const Real length = real::exp(z.re);
    if (z.im == 0) return {length, z.im};
    if (length == 0 && !real::isfinite(z.im)) return {0, 0};
    return {length * real::cos(z.im), length * real::sin(z.im)};
}

template <class Real>
Complex<Real> logarithm(Complex<Real> z) {
    const Real larger = real::fmax(real::fabs(z.re), real::fabs(z.im));
    const Real smaller = real::fmin(real::fabs(z.re), real::fabs(z.im));
    const Real length = real::hypot(z.re, z.im);
    const bool near_one = length > Real{0.5} && length < 2;
    return {near_one ? real::log1p((larger - 1) * (larger + 1) + smaller * smaller) / 2 : real::log(length),
            real::atan2(z.im, z.re)};
}

template <class Real>
Complex<Real> power(Complex<Real> z, Complex<Real> w) {
    return exponential(product(w, logarithm(z)));
}

template <class Real>
Complex<Real> hyperbolic_sine(Complex<Real> z) {
    return {real::sinh(z.re) * real::cos(z.im), z.im == 0 ? z.im : real::cosh(z.re) * real::sin(z.im)};
}

template <class Real>
Complex<Real> hyperbolic_cosine(Complex<Real> z) {
    const Real stretch = z.im == 0 ? real::copysign(Real{1}, z.re) : real::sinh(z.re);
    return {real::cosh(z.re) * real::cos(z.im), stretch * real::sin(z.im)};
}

template <class Real>
Complex<Real> hyperbolic_tangent(Complex<Real> z) {
    const Real rise = real::sin(z.im);
    const Real run = real::cos(z.im);
    // From here on the real part rounds to one, and the formula below would overflow.
    if (real::fabs(z.re) > 20)
        return {real::copysign(Real{1}, z.re), 4 * rise * run * real::exp(-2 * real::fabs(z.re))};
    const Real stretch = real::sinh(z.re);
    const Real divisor = stretch * stretch + run * run;
    return {stretch * real::cosh(z.re) / divisor, rise * run / divisor};
}

template <class Real>
Complex<Real> sine(Complex<Real> z) {
    return over_i(hyperbolic_sine(times_i(z)));
}

template <class Real>
Complex<Real> cosine(Complex<Real> z) {
    return hyperbolic_cosine(times_i(z));
}

template <class Real>
Complex<Real> tangent(Complex<Real> z) {
    return over_i(hyperbolic_tangent(times_i(z)));
}

// The inverses go through the roots of 1 - z and 1 + z, which cancel nowhere.

template <class Real>
Complex<Real> arc_sine(Complex<Real> z) {
    const Complex<Real> below = square_root<Real>({1 - z.re, -z.im});
    const Complex<Real> above = square_root<Real>({1 + z.re, z.im});
    return {real::atan2(z.re, below.re * above.re - below.im * above.im),
            real::asinh(below.re * above.im - below.im * above.re)};
}

template <class Real>
Complex<Real> arc_cosine(Complex<Real> z) {
    const Complex<Real> below = square_root<Real>({1 - z.re, -z.im});
    const Complex<Real> above = square_root<Real>({1 + z.re, z.im});
    return {2 * real::atan2(below.re, above.re), real::asinh(above.re * below.im - above.im * below.re)};
}

template <class Real>
Complex<Real> area_sine(Complex<Real> z) {
    return over_i(arc_sine(times_i(z)));
}

template <class Real>
Complex<Real> area_cosine(Complex<Real> z) {
    const Complex<Real> angle = arc_cosine(z);
    return {real::fabs(angle.im), real::copysign(angle.re, z.im)};
}

template <class Real>
Complex<Real> area_tangent(Complex<Real> z) {
    const Real x = real::fabs(z.re);
    const Real distance = real::hypot(1 - x, z.im);
    return {real::copysign(real::log1p(4 * (x / distance) / distance) / 4, z.re),
            real::atan2(2 * z.im, (1 - x) * (1 + x) - z.im * z.im) / 2};
}

template <class Real>
Complex<Real> arc_tangent(Complex<Real> z) {
    return over_i(area_tangent(times_i(z)));
}
