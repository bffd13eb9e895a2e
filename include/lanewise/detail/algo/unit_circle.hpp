#pragma once
// Sines and cosines of angles held as fractions of a turn. Such an angle wraps exactly, so it needs no reduction by
// pi, and the polynomials give every device the accuracy that WebGPU's own functions lack.

#include <bit>
#include <cstdint>

namespace lanewise::algo::detail {

/// An angle, in units of 2^-32 of a turn.
using Angle = std::uint32_t;

struct CirclePoint {
    float cosine;
    float sine;
};

/// For an angle from -1/2 to 1/2 of a right angle. The coefficients minimise the largest error there.
constexpr CirclePoint near_real_axis(float right_angles) {
    const float x = right_angles;
    const float square = x * x;
    const float even = ((9.0402097e-4F * square - 0.020860288F) * square + 0.25366923F) * square - 1.2337005F;
    const float odd = ((-0.00460217F * square + 0.07968023F) * square - 0.6459635F) * square - 4.8542756e-8F;
    const float correction = odd * x;
    return {even * square + 1, x * 1.5707964F + correction};
}

/// Each part is within 2^-23 of the truth.
constexpr CirclePoint on_unit_circle(Angle angle) {
    constexpr std::uint32_t half_turn = 1U << 31;
    constexpr std::uint32_t right_angle = 1U << 30;
    const CirclePoint near = near_real_axis(static_cast<float>(static_cast<std::int32_t>(angle << 2)) * 0x1p-32F);
    const Angle quadrant = angle + right_angle / 2;
    const bool is_steep = (quadrant & right_angle) != 0;
    const auto negated = [](float value, std::uint32_t if_top_bit) {
        return std::bit_cast<float>(std::bit_cast<std::uint32_t>(value) ^ (if_top_bit & half_turn));
    };
    return {negated(is_steep ? near.sine : near.cosine, quadrant + right_angle),
            negated(is_steep ? near.cosine : near.sine, quadrant)};
}

}  // namespace lanewise::algo::detail
