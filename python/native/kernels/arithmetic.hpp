#pragma once
// Each Operation, as NumPy defines it. Integers wrap, and a division of them by zero gives zero.

#include "native/kernels/elementwise.hpp"

#include <cmath>
#include <concepts>

namespace lanewise::python {

using Complex = std::complex<float>;

template <std::integral T>
T apply_to_kind(Operation operation, T a, T b) {
    using Bits = std::uint64_t;
    const auto x = static_cast<Bits>(a), y = static_cast<Bits>(b);
    switch (operation) {
        case Operation::negative: return static_cast<T>(-x);
        case Operation::absolute: return static_cast<T>(std::cmp_less(a, 0) ? -x : x);
        case Operation::invert: return ~a;
        case Operation::add: return static_cast<T>(x + y);
        case Operation::subtract: return static_cast<T>(x - y);
        case Operation::multiply: return static_cast<T>(x * y);
        case Operation::floor_divide:
        case Operation::remainder: {
            if (b == 0) return 0;
            const bool negates = std::cmp_equal(b, -1);
            const T rest = negates ? 0 : a % b;
            const bool is_above = rest != 0 && std::cmp_less(rest, 0) != std::cmp_less(b, 0);
            if (operation == Operation::remainder) return is_above ? rest + b : rest;
            return negates ? static_cast<T>(-x) : a / b - is_above;
        }
        case Operation::power: {
            Bits product = 1;
            for (Bits base = x, rest = y; rest != 0; rest /= 2, base *= base) product *= rest % 2 != 0 ? base : 1;
            return std::cmp_less(b, 0) && x != 1 && x != ~Bits{0} ? 0 : static_cast<T>(product);
        }
        case Operation::bitwise_and: return a & b;
        case Operation::bitwise_or: return a | b;
        case Operation::bitwise_xor: return a ^ b;
        case Operation::left_shift: return y < 64 ? static_cast<T>(x << y) : 0;
        case Operation::right_shift: return y < 64 ? a >> y : -static_cast<T>(std::cmp_less(a, 0));
        default: return a;
    }
}

template <std::floating_point T>
T apply_to_kind(Operation operation, T a, T b) {
    switch (operation) {
        case Operation::negative: return -a;
        case Operation::absolute: return std::abs(a);
        case Operation::sqrt: return std::sqrt(a);
        case Operation::exp: return std::exp(a);
        case Operation::log: return std::log(a);
        case Operation::sin: return std::sin(a);
        case Operation::cos: return std::cos(a);
        case Operation::tanh: return std::tanh(a);
        case Operation::floor: return std::floor(a);
        case Operation::add: return a + b;
        case Operation::subtract: return a - b;
        case Operation::multiply: return a * b;
        case Operation::divide: return a / b;
        case Operation::floor_divide:
        case Operation::remainder: {
            const T rest = std::fmod(a, b);
            const bool is_above = rest != 0 && (rest < 0) != (b < 0);
            if (operation == Operation::remainder) return is_above ? rest + b : rest;
            return b == 0 ? a / b : std::round((a - rest) / b) - static_cast<T>(is_above);
        }
        case Operation::power: return b == 2 ? a * a : std::pow(a, b);
        default: return a;
    }
}

inline Complex apply_to_kind(Operation operation, Complex a, Complex b) {
    switch (operation) {
        case Operation::negative: return -a;
        case Operation::absolute: return std::abs(a);
        case Operation::add: return a + b;
        case Operation::subtract: return a - b;
        case Operation::multiply: return a * b;
        case Operation::divide: return a / b;
        default: return a;
    }
}

/// A NaN wins.
template <class T>
T extreme(bool is_greatest, T a, T b) {
    if constexpr (std::floating_point<T>) {
        if (std::isnan(b)) return b;
    }
    return (is_greatest ? a < b : b < a) ? b : a;
}

template <class T>
T apply(Operation operation, T a, T b, T c) {
    if (operation == Operation::where) return a != T{0} ? b : c;
    if (operation == Operation::equal || operation == Operation::not_equal)
        return (a == b) == (operation == Operation::equal) ? T{1} : T{0};
    if constexpr (!std::same_as<T, Complex>) {
        if (operation == Operation::less) return a < b;
        if (operation == Operation::less_equal) return a <= b;
        if (operation == Operation::minimum || operation == Operation::maximum)
            return extreme(operation == Operation::maximum, a, b);
    }
    return apply_to_kind(operation, a, b);
}

/// A float that an integer cannot hold has some value, and not an undefined one.
template <class To, class From>
To convert(From value) {
    constexpr bool is_narrow = std::same_as<To, half> || std::same_as<To, bfloat16>;
    if constexpr (std::same_as<To, From>) {
        return value;
    } else if constexpr (std::same_as<From, half> || std::same_as<From, bfloat16>) {
        return convert<To>(static_cast<float>(value));
    } else if constexpr (std::same_as<To, bool>) {
        return value != From{0};
    } else if constexpr (std::same_as<From, Complex>) {
        return convert<To>(value.real());
    } else if constexpr (is_narrow || std::same_as<To, Complex>) {
        return To(static_cast<float>(value));
    } else if constexpr (std::integral<To> && std::floating_point<From>) {
        const From magnitude = std::abs(value);
        const std::uint64_t whole = magnitude < From{0x1p64F} ? static_cast<std::uint64_t>(magnitude) : 0;
        return static_cast<To>(value < 0 ? -whole : whole);
    } else {
        return static_cast<To>(value);  // NOLINT(bugprone-signed-char-misuse): these are numbers.
    }
}

}  // namespace lanewise::python
