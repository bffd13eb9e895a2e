#pragma once
// Narrow floats and packed integers. All of it works in host code too.

#include <lanewise/ptx.hpp>
#include <lanewise/target.hpp>

#include <bit>
#include <cstdint>

namespace lanewise {

namespace detail {

class HalfFormat {
#ifdef __wasm__
    // Clang has no _Float16 there. This type cannot be std::bit_cast's result, and a vector of it converts as integers.
    using NativeHalf = __fp16;
#else
    using NativeHalf = _Float16;
#endif

public:
    static constexpr std::uint16_t encode(float value) {
        return __builtin_bit_cast(std::uint16_t, static_cast<NativeHalf>(value));
    }
    static constexpr float decode(std::uint16_t bits) {
        return static_cast<float>(__builtin_bit_cast(NativeHalf, bits));
    }
};

struct BrainFormat {
    static constexpr std::uint16_t encode(float value) {
        const auto bits = std::bit_cast<std::uint32_t>(value);
        const bool is_nan = (bits & 0x7FFF'FFFFU) > 0x7F80'0000U;
        // Rounding must not carry a NaN's payload into its exponent.
        return static_cast<std::uint16_t>((is_nan ? bits | 0x40'0000U : bits + 0x7FFFU + (bits >> 16 & 1U)) >> 16);
    }
    static constexpr float decode(std::uint16_t bits) { return std::bit_cast<float>(std::uint32_t{bits} << 16); }
};

/// A 16-bit float. Arithmetic happens in `float`; storing rounds to the nearest value, ties to even.
template <class Format>
class Float16 {
public:
    Float16() = default;
    constexpr Float16(float value) : bits_(Format::encode(value)) {}
    constexpr operator float() const { return Format::decode(bits_); }

    static constexpr Float16 from_bits(std::uint16_t bits) { return std::bit_cast<Float16>(bits); }
    [[nodiscard]] constexpr std::uint16_t bits() const { return bits_; }

    constexpr Float16& operator+=(float other) { return *this = *this + other; }
    constexpr Float16& operator-=(float other) { return *this = *this - other; }
    constexpr Float16& operator*=(float other) { return *this = *this * other; }
    constexpr Float16& operator/=(float other) { return *this = *this / other; }

private:
    std::uint16_t bits_;
};

template <class Byte>
std::uint32_t dot_bytes(std::uint32_t a, std::uint32_t b, std::uint32_t sum) {
    LW_UNROLL
    for (int shift = 0; shift < 32; shift += 8) {
        sum += static_cast<std::uint32_t>(static_cast<Byte>(a >> shift) * static_cast<Byte>(b >> shift));
    }
    return sum;
}

}  // namespace detail

/// IEEE 754 binary16.
using half = detail::Float16<detail::HalfFormat>;
/// The upper half of a `float`.
using bfloat16 = detail::Float16<detail::BrainFormat>;

/// `sum` plus the dot product of the four signed bytes of `a` with those of `b`. Overflow wraps.
inline std::int32_t dot4_i8(std::uint32_t a, std::uint32_t b, std::int32_t sum = 0) {
    if (target::has(target::Feature::ptx)) return pure_ptx<"dp4a.s32.s32 %0, %1, %2, %3;", std::int32_t>(a, b, sum);
    if (target::has(target::Feature::wgsl)) {
        return static_cast<std::int32_t>(detail::lanewise_dot4_i8(a, b) + static_cast<std::uint32_t>(sum));
    }
    return static_cast<std::int32_t>(detail::dot_bytes<std::int8_t>(a, b, static_cast<std::uint32_t>(sum)));
}

/// As dot4_i8, for unsigned bytes.
inline std::uint32_t dot4_u8(std::uint32_t a, std::uint32_t b, std::uint32_t sum = 0) {
    if (target::has(target::Feature::ptx)) return pure_ptx<"dp4a.u32.u32 %0, %1, %2, %3;", std::uint32_t>(a, b, sum);
    if (target::has(target::Feature::wgsl)) return detail::lanewise_dot4_u8(a, b) + sum;
    return detail::dot_bytes<std::uint8_t>(a, b, sum);
}

}  // namespace lanewise

#if defined(__MINGW64__) && defined(__x86_64__) && defined(__clang__)
#include <lanewise/detail/mingw_halves.hpp>
#endif
