#pragma once
// Transforms of a few points that one thread holds in registers. All are forward; an inverse conjugates what it reads
// and what it writes.

#include "algo/fft/complex.hpp"

#include <bit>
#include <cstdint>
#include <numbers>
#include <numeric>

namespace lanewise::algo::fourier {

template <std::uint32_t Count, class T = float>
struct Points {
    ComplexOf<T> values[Count];

    ComplexOf<T>& operator[](std::uint32_t index) { return values[index]; }
    const ComplexOf<T>& operator[](std::uint32_t index) const { return values[index]; }
};

/// exp(-2 pi i power / order), by Taylor's series.
consteval Complex root_of_unity(std::uint32_t power, std::uint32_t order) {
    const double angle = -2 * std::numbers::pi * (power % order) / order;
    double parts[2] = {};
    double term = 1;
    for (int degree = 0; degree < 50; ++degree) {
        parts[degree % 2] += degree % 4 < 2 ? term : -term;
        term *= angle / (degree + 1);
    }
    return {static_cast<float>(parts[0]), static_cast<float>(parts[1])};
}

/// `value` times exp(-2 pi i Power / Order). Multiples of an eighth of a turn take less than a whole product.
template <std::uint32_t Power, std::uint32_t Order, class T>
ComplexOf<T> rotated(const ComplexOf<T>& value) {
    if constexpr (Power == 0) {
        return value;
    } else if constexpr (Order % 4 == 0 && Power >= Order / 4) {
        return rotated<Power - Order / 4, Order>(value).times_minus_i();
    } else if constexpr (8 * Power == Order) {
        return (value + value.times_minus_i()) * (std::numbers::sqrt2_v<float> / 2);
    } else {
        constexpr Complex root = root_of_unity(Power, Order);
        return value * root;
    }
}

template <std::uint32_t Radix, class T>
void butterfly(Points<Radix, T>& x);

/// Frequencies k and Radix - k share their sums of cosines and of sines.
template <std::uint32_t Radix, class T>
void odd_prime_butterfly(Points<Radix, T>& x) {
    constexpr std::uint32_t pairs = Radix / 2;
    const ComplexOf<T> first = x[0];
    Points<pairs, T> sums;
    Points<pairs, T> differences;
    unrolled<pairs>([&](auto n) {
        sums[n] = x[n + 1] + x[Radix - 1 - n];
        differences[n] = x[n + 1] - x[Radix - 1 - n];
        x[0] = x[0] + sums[n];
    });
    unrolled<pairs>([&]<std::uint32_t K>(Number<K>) {
        ComplexOf<T> even = first;
        ComplexOf<T> odd;
        unrolled<pairs>([&]<std::uint32_t N>(Number<N>) {
            constexpr Complex root = root_of_unity((K + 1) * (N + 1), Radix);
            even = even + sums[N] * root.real;
            if constexpr (N == 0) {
                odd = differences[N] * root.imaginary;
            } else {
                odd = odd + differences[N] * root.imaginary;
            }
        });
        x[K + 1] = even - odd.times_minus_i();
        x[Radix - 1 - K] = even + odd.times_minus_i();
    });
}

/// The number below `a * b` that leaves these remainders, for `a` and `b` with no common factor.
consteval std::uint32_t with_remainders(std::uint32_t of_a, std::uint32_t a, std::uint32_t of_b, std::uint32_t b) {
    std::uint32_t number = of_a;
    while (number % b != of_b) number += a;
    return number;
}

/// Transforms of `First` points and then of `Second`. Where those have no common factor, Good and Thomas's order of
/// the points needs no twiddles between them; elsewhere it is Cooley and Tukey's.
template <std::uint32_t First, std::uint32_t Second, class T>
void composite_butterfly(Points<First * Second, T>& x) {
    constexpr std::uint32_t radix = First * Second;
    constexpr bool is_coprime = std::gcd(First, Second) == 1;
    Points<Second, T> rows[First];
    unrolled<Second>([&]<std::uint32_t M>(Number<M>) {
        Points<First, T> column;
        unrolled<First>(
            [&]<std::uint32_t N>(Number<N>) { column[N] = x[(N * Second + M * (is_coprime ? First : 1)) % radix]; });
        butterfly(column);
        unrolled<First>(
            [&]<std::uint32_t K>(Number<K>) { rows[K][M] = rotated<is_coprime ? 0 : M * K, radix>(column[K]); });
    });
    unrolled<First>([&]<std::uint32_t K>(Number<K>) {
        butterfly(rows[K]);
        unrolled<Second>([&]<std::uint32_t L>(Number<L>) {
            if constexpr (is_coprime) {
                x[with_remainders(K, First, L, Second)] = rows[K][L];
            } else {
                x[K + L * First] = rows[K][L];
            }
        });
    });
}

/// The transform of up to 16 points, in place and in natural order.
template <std::uint32_t Radix, class T>
void butterfly(Points<Radix, T>& x) {
    static_assert(Radix <= 16);
    constexpr std::uint32_t factor = Radix % 4 == 0 && Radix > 4 ? 4 : Radix % 2 == 0 ? 2 : Radix % 3 == 0 ? 3 : Radix;
    if constexpr (Radix == 2) {
        x = {x[0] + x[1], x[0] - x[1]};
    } else if constexpr (factor < Radix) {
        composite_butterfly<factor, Radix / factor>(x);
    } else if constexpr (Radix > 1) {
        odd_prime_butterfly(x);
    }
}

/// twiddle(Power * step), where `step` is below 1 / `Parts` of a turn. A small angle needs no reduction to an octant.
template <std::uint32_t Power, std::uint32_t Parts>
Complex twiddle_power(Angle step) {
    if constexpr (8 * Power <= Parts) {
        const float right_angles = static_cast<float>(static_cast<std::int32_t>(step)) * (Power * 0x1p-30F);
        const detail::CirclePoint point = detail::near_real_axis(right_angles);
        return {point.cosine, -point.sine};
    } else {
        return twiddle(Power * step);
    }
}

/// Multiplies point k by twiddle(k * step), where `step` is below 1 / `Parts` of a turn. Only the powers 1, 2, 4 and 8
/// are evaluated. The others are products of those, as repeated squaring would double the error each time.
template <std::uint32_t Parts = 1, std::uint32_t Count>
void multiply_by_powers(Points<Count>& x, Angle step) {
    const Complex first = twiddle_power<1, Parts>(step);
    const Complex second = twiddle_power<2, Parts>(step);
    const Complex fourth = twiddle_power<4, Parts>(step);
    const Complex eighth = twiddle_power<8, Parts>(step);
    const Points<3> ones{first, second, first * second};
    const Points<3> fours{fourth, eighth, fourth * eighth};
    unrolled<Count>([&]<std::uint32_t K>(Number<K>) {
        if constexpr (K % 4 != 0 && K > 4) {
            x[K] = x[K] * (fours[K / 4 - 1] * ones[K % 4 - 1]);
        } else if constexpr (K >= 4) {
            x[K] = x[K] * fours[K / 4 - 1];
        } else if constexpr (K > 0) {
            x[K] = x[K] * ones[K - 1];
        }
    });
}

/// A real signal of 2 L points is transformed as L complex ones. With `root` = exp(-2 pi i k / 2L), this takes that
/// transform at k and L - k to twice the real one's at k. On conjugates, it also goes back.
inline Complex unfold_real(Complex own, Complex mirrored, Complex root) {
    return own + mirrored.conjugate() + ((own - mirrored.conjugate()) * root).times_minus_i();
}

}  // namespace lanewise::algo::fourier
