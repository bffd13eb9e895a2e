#pragma once
// Cache hints and approximate arithmetic: one instruction on NVIDIA GPUs, plain C++ elsewhere.

#include <lanewise/ptx.hpp>
#include <lanewise/target.hpp>
#include <lanewise/vec.hpp>

#include <bit>
#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <numbers>

namespace lanewise::llm {

using Word2 = Vec<std::uint32_t, 2>;
using Word4 = Vec<std::uint32_t, 4>;
using Float2 = Vec<float, 2>;
using Float4 = Vec<float, 4>;
/// Floats that the CPU keeps in one register.
template <std::uint32_t N>
using FloatLanes = float __attribute__((ext_vector_type(N)));

inline bool on_nvidia() { return target::has(target::Feature::ptx); }
/// A WebGPU adapter's subgroups may have 4 lanes, and some browsers have none, so there only attention may use them.
inline bool has_wide_subgroups() { return !target::has(target::Feature::wgsl); }

/// Reads from a buffer a value that will not be wanted again soon, so that it leaves the caches first.
template <class T>
T load_once(const T& value) {
    if (!on_nvidia()) return value;
    if constexpr (sizeof(T) == 1) {
        return static_cast<T>(ptx<"ld.global.cs.u8 %0, [%1];", std::uint32_t>(&value));
    } else if constexpr (sizeof(T) == 2) {
        return ptx<"ld.global.cs.b16 %0, [%1];", T>(&value);
    } else if constexpr (sizeof(T) == 4) {
        return std::bit_cast<T>(ptx<"ld.global.cs.b32 %0, [%1];", std::uint32_t>(&value));
    } else if constexpr (sizeof(T) == 8) {
        return std::bit_cast<T>(ptx<"ld.global.cs.v2.b32 {%0, %1}, [%2];", Word2>(&value));
    } else {
        return std::bit_cast<T>(ptx<"ld.global.cs.v4.b32 {%0, %1, %2, %3}, [%4];", Word4>(&value));
    }
}

enum class Residence : std::uint8_t { buffer, shared };

template <Residence R, class T>
T load_weights(const T& value) {
    return R == Residence::buffer ? load_once(value) : value;
}

/// The lowest byte of `word`, in two's complement.
inline float signed_byte(std::uint32_t word) { return static_cast<std::int8_t>(word); }

/// Byte `i` of the result is the byte of `low` (0 to 3) or `high` (4 to 7) that nibble `i` of `selector` names.
inline std::uint32_t select_bytes(std::uint32_t low, std::uint32_t high, std::uint32_t selector) {
    if (on_nvidia()) return pure_ptx<"prmt.b32 %0, %1, %2, %3;", std::uint32_t>(low, high, selector);
    std::uint32_t word = 0;
    LW_UNROLL
    for (std::uint32_t i = 0; i < 4; ++i) {
        const std::uint32_t choice = selector >> 4 * i;
        word |= (((choice & 4) == 0 ? low : high) >> choice % 4 * 8 & 0xFFU) << 8 * i;
    }
    return word;
}

/// Adding this to a float below 2^22 rounds it to an integer, which is then in its low bits.
inline constexpr float integer_in_low_bits = 0x1.8p23F;

/// Taylor's series for the fraction. Unlike the C library's function, it has no call or branch to keep a loop scalar.
inline float series_exp2(float x) {
    const float bounded = x > 128 ? 128 : x;
    const float whole = bounded + integer_in_low_bits;
    const float power = (bounded - (whole - integer_in_low_bits)) * std::numbers::ln2_v<float>;
    float sum = 1.F / 5040;
    LW_UNROLL
    for (const float term : {1.F / 720, 1.F / 120, 1.F / 24, 1.F / 6, 1.F / 2, 1.F, 1.F}) sum = sum * power + term;
    return x < -125 ? 0 : sum * std::bit_cast<float>((std::bit_cast<std::uint32_t>(whole) + 127) << 23);
}

/// Within 2 ulp, but that results near the ends of the normal range may become zero or infinite.
inline float fast_exp2(float x) {
    if (target::has(target::Feature::cpu)) return series_exp2(x);
    return on_nvidia() ? pure_ptx<"ex2.approx.ftz.f32 %0, %1;", float>(x) : std::exp2(x);
}

/// Within 1 ulp.
inline float fast_reciprocal(float x) {
    return on_nvidia() ? pure_ptx<"rcp.approx.ftz.f32 %0, %1;", float>(x) : 1.F / x;
}

/// Within 2 ulp.
inline float fast_inverse_root(float x) {
    return on_nvidia() ? pure_ptx<"rsqrt.approx.ftz.f32 %0, %1;", float>(x) : 1.F / std::sqrt(x);
}

/// The sum of `N` floats `stride` apart, added as a tree so that the additions overlap.
template <std::uint32_t N>
float tree_sum(const float* first, std::uint32_t stride = 1) {
    if constexpr (N == 1) {
        return *first;
    } else {
        return tree_sum<N / 2>(first, stride) + tree_sum<N / 2>(first + N / 2 * stride, stride);
    }
}

}  // namespace lanewise::llm
