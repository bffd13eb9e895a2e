#pragma once
// On 64-bit Windows, Clang passes a _Float16 in a vector register, and libgcc's conversions expect it in an integer
// one. These take their place.

#include <bit>
#include <cstdint>

// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {

[[gnu::used]] inline float __extendhfsf2(_Float16 value) {
    const std::uint32_t bits = std::bit_cast<std::uint16_t>(value);
    const std::uint32_t magnitude = bits & 0x7FFF;
    std::uint32_t widened = (magnitude << 13) + ((127 - 15) << 23);
    if (magnitude < 0x400) widened = std::bit_cast<std::uint32_t>(static_cast<float>(magnitude) * 0x1p-24F);
    if (magnitude >= 0x7C00) widened = magnitude << 13 | (magnitude == 0x7C00 ? 0x7F80'0000 : 0x7FC0'0000);
    return std::bit_cast<float>((bits & 0x8000) << 16 | widened);
}

[[gnu::used]] inline _Float16 __truncdfhf2(double value) {
    constexpr int extra_bits = 52 - 10;
    const double size = __builtin_fabs(value);
    const auto bits = std::bit_cast<std::uint64_t>(size);
    // Just under a half, and the last bit kept, round to the nearest with ties to even.
    const std::uint64_t rounding = (std::uint64_t{1} << (extra_bits - 1)) - 1 + (bits >> extra_bits & 1);
    std::uint64_t narrowed = ((bits + rounding) >> extra_bits) - ((1023 - 15) << 10);
    // The last bit of 2^28 is worth one subnormal half.
    if (size < 0x1p-14) narrowed = std::bit_cast<std::uint64_t>(size + 0x1p28) & 0x7FF;
    if (size >= 65520) narrowed = 0x7C00;
    if (__builtin_isnan(size)) narrowed = 0x7E00 | (bits >> extra_bits & 0x3FF);
    return std::bit_cast<_Float16>(static_cast<std::uint16_t>((__builtin_signbit(value) ? 0x8000 : 0) | narrowed));
}

[[gnu::used]] inline _Float16 __truncsfhf2(float value) { return __truncdfhf2(value); }

}  // extern "C"
// NOLINTEND(bugprone-reserved-identifier)
