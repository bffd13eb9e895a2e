#pragma once
// IEEE 754 binary16, in portable integer arithmetic.

#include <bit>
#include <cstdint>

namespace lanewise::formats {

constexpr float float_from_half(std::uint16_t half) {
    const std::uint32_t sign = (half & 0x8000U) << 16;
    const std::uint32_t magnitude = half & 0x7FFFU;
    if (magnitude < 0x400) {
        return std::bit_cast<float>(sign | std::bit_cast<std::uint32_t>(static_cast<float>(magnitude) * 0x1p-24F));
    }
    const std::uint32_t exponent_shift = magnitude >= 0x7C00 ? 255 - 31 : 127 - 15;
    return std::bit_cast<float>(sign | ((magnitude << 13) + (exponent_shift << 23)));
}

/// Rounds to nearest, ties to even. Needs: `value` is finite and its magnitude is below 65520.
constexpr std::uint16_t half_from_float(float value) {
    const auto bits = std::bit_cast<std::uint32_t>(value);
    const std::uint32_t sign = bits >> 16 & 0x8000U;
    const std::uint32_t magnitude = bits & 0x7FFFFFFFU;
    if (magnitude < std::bit_cast<std::uint32_t>(0x1p-14F)) {
        // Floats just above 0.5 are 2^-24 apart, as subnormal halves are, so the addition does the rounding.
        const float sum = std::bit_cast<float>(magnitude) + 0.5F;
        return static_cast<std::uint16_t>(sign | (std::bit_cast<std::uint32_t>(sum) & 0x7FFU));
    }
    const std::uint32_t rounded = magnitude + 0xFFF + (magnitude >> 13 & 1);
    return static_cast<std::uint16_t>(sign | (rounded - ((127U - 15) << 23)) >> 13);
}

}  // namespace lanewise::formats
