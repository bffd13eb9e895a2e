#pragma once
// Neighbouring elements that move in one access, and are computed on as floats.

#include <lanewise/numeric.hpp>
#include <lanewise/ptx.hpp>
#include <lanewise/target.hpp>

#include <bit>
#include <concepts>
#include <cstdint>

namespace lanewise::algo::detail {

inline constexpr std::uint32_t wide_bytes = 16;
/// How many elements the widest access moves.
template <class T>
inline constexpr std::uint32_t wide = wide_bytes / sizeof(T);

template <class T, std::uint32_t Width>
struct alignas(Width * sizeof(T)) Pack {
    float operator[](std::uint32_t i) const { return elements[i]; }

    /// `value(i)`, rounded, for each element.
    template <class Value>
    static Pack of(Value value) {
        Pack pack;
        LW_UNROLL
        for (std::uint32_t i = 0; i < Width; ++i) pack.elements[i] = value(i);
        return pack;
    }

    T elements[Width];
};

/// 16-bit elements stay in pairs, which halves their registers and their conversions.
template <class T, std::uint32_t Width>
    requires(sizeof(T) == 2 && Width > 1)
struct alignas(Width * sizeof(T)) Pack<T, Width> {
    float operator[](std::uint32_t i) const {
        return T::from_bits(static_cast<std::uint16_t>(pairs[i / 2] >> (i % 2 * 16)));
    }

    template <class Value>
    static Pack of(Value value) {
        Pack pack;
        LW_UNROLL
        for (std::uint32_t i = 0; i < Width / 2; ++i) pack.pairs[i] = rounded(value(2 * i), value(2 * i + 1));
        return pack;
    }

    std::uint32_t pairs[Width / 2];

private:
    static std::uint32_t rounded(float low, float high) {
        if (std::same_as<T, bfloat16> && target::has(target::Feature::sm_80)) {
            return pure_ptx<"cvt.rn.bf16x2.f32 %0, %1, %2;", std::uint32_t>(high, low);
        }
        return T(low).bits() | std::uint32_t{T(high).bits()} << 16;
    }
};

}  // namespace lanewise::algo::detail
