#include <lanewise/algo/activation.hpp>

#include "algo/arrays.hpp"

#include <numbers>

namespace lanewise::test {
namespace {

using algo::Activation;

double exact(Activation function, double x) {
    switch (function) {
        case Activation::relu: return std::max(x, 0.0);
        case Activation::sigmoid: return 1 / (1 + std::exp(-x));
        case Activation::tanh: return std::tanh(x);
        case Activation::silu: return x / (1 + std::exp(-x));
        case Activation::gelu: return x / 2 * std::erfc(-x / std::numbers::sqrt2);
        default: return x / 2 * (1 + std::tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x)));
    }
}

double slope(Activation function, double x) {
    if (function == Activation::relu) return x > 0 ? 1 : 0;
    const double step = 1e-5 * std::max(1.0, std::abs(x));
    return (exact(function, x + step) - exact(function, x - step)) / (2 * step);
}

/// The largest error of any element, relative where the value exceeds 1.
double worst_own_error(const Values& found, const Values& expected) {
    double worst = 0;
    for (std::size_t i = 0; i < found.size(); ++i) {
        const double error = std::abs(found[i] - expected[i]) / std::max(1.0, std::abs(expected[i]));
        if (std::isnan(error)) return error;
        worst = std::max(worst, error);
    }
    return worst;
}

constexpr Activation functions[] = {Activation::relu, Activation::sigmoid, Activation::tanh,
                                    Activation::silu, Activation::gelu,    Activation::gelu_tanh};

template <class T>
void check_activation(const Device& device, Activation function, const Values& x, std::size_t offset) {
    CAPTURE(function, x.size(), offset);
    const Values dy = draw<T>(x.size(), 2);
    Values y;
    Values dx;
    for (std::size_t i = 0; i < x.size(); ++i) {
        y.push_back(exact(function, x[i]));
        dx.push_back(dy[i] * slope(function, x[i]));
    }
    const auto input = put<T>(device, x);
    const auto output = put<T>(device, poison(x.size()), offset);
    const auto gradient = put<T>(device, dy, offset);
    must(algo::activate(device.stream(), function, input, output));
    must(algo::activate_backward(device.stream(), function, input, gradient, gradient));
    const double allowed = std::same_as<T, float> ? 1e-6 : tolerance<T>;
    CHECK(worst_own_error(got(output), y) <= allowed);
    CHECK(worst_own_error(got(gradient), dx) <= allowed);
}

TEMPLATE_TEST_CASE("activations and their gradients match their definitions", "[activation]", float, half, bfloat16) {
    const Device device = GENERATE(every_device());
    for (const Activation function : functions) {
        for (const std::size_t size : {0, 1, 7, 8, 9, 2053}) {
            for (const std::size_t offset : {0, 1}) {
                check_activation<TestType>(device, function, draw<TestType>(size, 1, 8), offset);
            }
        }
    }
}

TEST_CASE("activations hold at zero and far from it", "[activation]") {
    const Device device = GENERATE(every_device());
    for (const Activation function : functions) {
        check_activation<float>(device, function, {0, 1e-20F, -1e-20F, 14, -14, 90, -90, 1e4, -1e4, 1e12F, -1e12F}, 0);
        if (device.info().kind == DeviceKind::webgpu) continue;
        check_activation<float>(device, function, {1e38F, -1e38F}, 0);
        const auto x = put<float>(device, poison(1));
        must(algo::activate(device.stream(), function, x, x));
        CHECK(std::isnan(got(x)[0]));
    }
}

TEST_CASE("activation objects work in host code", "[activation]") {
    CHECK(std::abs(algo::Gelu{}(1) - exact(Activation::gelu, 1)) < 1e-6);
    CHECK(std::abs(algo::Silu{}.derivative(-2) - slope(Activation::silu, -2)) < 1e-6);
    CHECK(algo::Tanh{}(1e-10F) == 1e-10F);
}

TEST_CASE("activations can be recorded, and refuse bad arguments", "[activation]") {
    const Device device = GENERATE(every_device());
    const Stream stream = device.stream();
    const auto x = put<float>(device, {-1, 2, -3, 4, 5});
    const auto y = put<float>(device, poison(5));
    replay_twice(
        device, [&] { return algo::activate(stream, Activation::relu, x, y); },
        [&] { CHECK(got(y) == Values{0, 2, 0, 4, 5}); });

    CHECK(error_of(algo::activate(stream, Activation::relu, x, must(y.slice(0, 4)))).message() ==
          "activate: x has 5 elements and y has 4 elements, but they must be the same");
    CHECK(error_of(algo::activate(stream, Activation::relu, must(x.slice(0, 4)), must(x.slice(1, 4))))
              .message()
              .contains("y overlaps x"));
}

TEST_CASE("activations reach beyond 4 GiB", "[activation][huge]") {
    const Device device = GENERATE(every_device());
    skip_unless_huge_fits(device);
    const auto x = repeated<bfloat16>(device, {-1, 2, 3}, huge_count / 3 * 3);
    must(algo::activate(device.stream(), Activation::relu, x, x));
    CHECK(last_of(x, 12) == Values{0, 2, 3, 0, 2, 3, 0, 2, 3, 0, 2, 3});
}

}  // namespace
}  // namespace lanewise::test
