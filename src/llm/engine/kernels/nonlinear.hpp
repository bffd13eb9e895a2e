#pragma once

#include "llm/engine/kernels/hardware.hpp"

#include <numbers>

namespace lanewise::llm {

inline float sigmoid(float x) { return fast_reciprocal(1 + fast_exp2(-std::numbers::log2e_v<float> * x)); }

/// x · sigmoid(linear · x + cubic · x³).
struct GateCurve {
    float linear, cubic;

    float operator()(float x) const { return x * sigmoid(x * (linear + cubic * x * x)); }
};

inline constexpr GateCurve silu_curve{1, 0};
inline constexpr float twice_root_of_2_over_pi = 2 * std::numbers::sqrt2_v<float> * std::numbers::inv_sqrtpi_v<float>;
/// The tanh approximation, by way of (1 + tanh u) / 2 = sigmoid(2u).
inline constexpr GateCurve gelu_curve{twice_root_of_2_over_pi, 0.044715F * twice_root_of_2_over_pi};

inline float silu(float x) { return x * sigmoid(x); }
inline float gelu(float x) { return gelu_curve(x); }

/// cap · tanh(x / cap). A series keeps small values accurate, where the difference would lose their digits.
inline float soft_cap(float x, float cap) {
    const float u = x * fast_reciprocal(cap);
    const float square = u * u;
    const float series =
        1 + square * (-1.F / 3 + square * (2.F / 15 + square * (-17.F / 315 + square * (62.F / 2835))));
    return square < 0.1F ? x * series : cap * (2 * sigmoid(2 * u) - 1);
}

}  // namespace lanewise::llm
