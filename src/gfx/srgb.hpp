#pragma once
// The transfer function of IEC 61966-2-1, for values from 0 to 1.

#include <cmath>

namespace lanewise::gfx {

inline float linear_from_srgb(float encoded) {
    return encoded <= 0.04045F ? encoded / 12.92F : std::pow((encoded + 0.055F) / 1.055F, 2.4F);
}

inline float srgb_from_linear(float linear) {
    return linear <= 0.0031308F ? linear * 12.92F : 1.055F * std::pow(linear, 1 / 2.4F) - 0.055F;
}

}  // namespace lanewise::gfx
