#pragma once
// Activation functions, as PyTorch defines them. The function objects work in any kernel and in host code, and have no
// branch. A value or a derivative is within 1e-6 of the true one, or of that fraction of it where it exceeds 1.

#include <lanewise/algo/network_float.hpp>
#include <lanewise/buffer.hpp>
#include <lanewise/detail/algo/approximate.hpp>
#include <lanewise/result.hpp>
#include <lanewise/stream.hpp>

#include <cmath>
#include <cstdint>
#include <numbers>

namespace lanewise::algo {

/// max(x, 0). A NaN stays one, and the derivative at 0 is 0.
struct Relu {
    float operator()(float x) const { return x < 0 ? 0 : x; }
    [[nodiscard]] float derivative(float x) const { return x <= 0 ? 0 : 1; }
};

/// 1 / (1 + exp(-x)).
struct Sigmoid {
    float operator()(float x) const { return detail::approximate_reciprocal(1 + detail::approximate_exp(-x)); }
    [[nodiscard]] float derivative(float x) const {
        const float decay = detail::approximate_exp(-std::fabs(x));
        return decay * detail::approximate_reciprocal((1 + decay) * (1 + decay));
    }
};

struct Tanh {
    float operator()(float x) const {
        // The closed form cancels near 0.
        const float near = x * detail::polynomial(x * x, 1, -0.333329574F, 0.133209385F, -0.052683904F, 0.0164582534F);
        return std::fabs(x) < 0.55F ? near : 2 * Sigmoid{}(2 * x) - 1;
    }
    [[nodiscard]] float derivative(float x) const { return 4 * Sigmoid{}.derivative(2 * x); }
};

/// x * sigmoid(x), also called swish.
struct Silu {
    float operator()(float x) const { return x * Sigmoid{}(x); }
    [[nodiscard]] float derivative(float x) const { return Sigmoid{}(x) + x * Sigmoid{}.derivative(x); }
};

/// x times the probability that a standard normal variable is below x.
struct Gelu {
    float operator()(float x) const {
        const float distance = distance_of(x);
        return Relu{}(x)-distance * tail(distance);
    }
    [[nodiscard]] float derivative(float x) const {
        constexpr float peak = std::numbers::inv_sqrtpi_v<float> / std::numbers::sqrt2_v<float>;
        const float distance = distance_of(x);
        const float left = tail(distance) - distance * peak * detail::approximate_exp(-0.5F * x * x);
        return x < 0 ? left : 1 - left;
    }

private:
    /// The tail is zero in `float` from there on.
    static float distance_of(float x) { return std::fmin(std::fabs(x), 14.F); }
    /// The probability beyond `distance`, from a minimax fit of its logarithm.
    static float tail(float distance) {
        return detail::approximate_exp2(detail::polynomial(distance, -1, -1.15112186F, -0.459041484F, -0.0530277078F,
                                                           0.00782353175F, -0.000689350133F, 2.38626762e-05F));
    }
};

/// GELU's approximation x / 2 * (1 + tanh(sqrt(2 / pi) * (x + 0.044715 x^3))), as in GPT-2.
struct GeluTanh {
    float operator()(float x) const { return x * Sigmoid{}(logit(x)); }
    [[nodiscard]] float derivative(float x) const {
        // In this order, a vanished slope meets no overflowed power of x.
        const float slope = Sigmoid{}.derivative(logit(x)) * x;
        return Sigmoid{}(logit(x)) + slope * linear + slope * x * x * (3 * cubic);
    }

private:
    static constexpr float linear = 2 * std::numbers::sqrt2_v<float> * std::numbers::inv_sqrtpi_v<float>;
    static constexpr float cubic = 0.044715F * linear;
    static float logit(float x) { return x * (linear + cubic * x * x); }
};

/// Names one of the functions above at run time.
enum class Activation : std::uint8_t { relu, sigmoid, tanh, silu, gelu, gelu_tanh };

/// y = f(x). `y` may be `x`.
template <NetworkFloat T>
[[nodiscard]] Result<void> activate(const Stream& stream, Activation function, const BufferSlice<T>& x,
                                    const BufferSlice<T>& y);

/// dx = dy * f'(x). `dx` may be `x` or `dy`.
template <NetworkFloat T>
[[nodiscard]] Result<void> activate_backward(const Stream& stream, Activation function, const BufferSlice<T>& x,
                                             const BufferSlice<T>& dy, const BufferSlice<T>& dx);

}  // namespace lanewise::algo
