#include "nn/operations/building.hpp"

namespace lanewise::nn {

using namespace detail;

Tensor detail::chain(std::string name, const std::vector<Tensor>& operands, std::vector<Link> links,
                     GradientRule gradient) {
    LW_TRY(check_tensors(name, operands));
    Shape shape = operands.front().shape();
    for (const Tensor& operand : operands) shape = LW_TRY(joint_shape(name, shape, operand.shape()));
    Chain work{{}, std::move(links)};
    for (const Tensor& operand : operands) work.operands.push_back(reading_of(operand.shape(), shape));
    return add_node({Kind::chain, {std::move(name), {}, std::move(gradient)}, work}, operands, {{shape}}).front();
}

namespace {

using In = const Tensor&;

/// `rule(gradient, a, b, result)` gives both gradients, before any broadcast is undone.
template <class Rule>
Tensor binary(const char* name, Function function, const Tensor& a, const Tensor& b, Rule rule) {
    return chain(name, {a, b}, {{function, true}}, [rule](const Backward& use) {
        const auto [left, right] = rule(use.gradients[0], use.inputs[0], use.inputs[1], use.outputs[0]);
        return std::vector{sum_to(left, use.inputs[0].shape()), sum_to(right, use.inputs[1].shape())};
    });
}

/// `rule(gradient, x, result)`.
template <class Rule>
Tensor unary(const char* name, Link link, const Tensor& x, Rule rule) {
    return chain(name, {x}, {link}, [rule](const Backward& use) {
        return std::vector<Tensor>{rule(use.gradients[0], use.inputs[0], use.outputs[0])};
    });
}

Tensor activation(const char* name, Function function, Function slope, const Tensor& x) {
    return unary(name, {function}, x, [name, slope](In dy, In input, In result) {
        // ReLU's result tells as much as its input, which can then be fused away.
        return chain(std::string(name) + "_slope", {dy, slope == Function::relu_slope ? result : input},
                     {{slope, true}});
    });
}

}  // namespace

Tensor operator+(const Tensor& a, const Tensor& b) {
    return binary("add", Function::add, a, b, [](In dy, const auto&...) { return std::pair(dy, dy); });
}
Tensor operator-(const Tensor& a, const Tensor& b) {
    return binary("subtract", Function::subtract, a, b, [](In dy, const auto&...) { return std::pair(dy, -dy); });
}
Tensor operator*(const Tensor& a, const Tensor& b) {
    return binary("multiply", Function::multiply, a, b,
                  [](In dy, In left, In right, In) { return std::pair(dy * right, dy * left); });
}
Tensor operator/(const Tensor& a, const Tensor& b) {
    return binary("divide", Function::divide, a, b,
                  [](In dy, In, In right, In result) { return std::pair(dy / right, -(dy * result / right)); });
}

Tensor operator+(const Tensor& a, float b) {
    return unary("add", {Function::add, false, b}, a, [](In dy, const auto&...) { return dy; });
}
Tensor operator*(const Tensor& a, float b) {
    return unary("multiply", {Function::multiply, false, b}, a, [b](In dy, const auto&...) { return dy * b; });
}
Tensor operator/(const Tensor& a, float b) {
    return unary("divide", {Function::divide, false, b}, a, [b](In dy, const auto&...) { return dy / b; });
}
Tensor operator-(float a, const Tensor& b) {
    return unary("subtract", {Function::subtract_from, false, a}, b, [](In dy, const auto&...) { return -dy; });
}
Tensor operator/(float a, const Tensor& b) {
    return unary("divide", {Function::divide_into, false, a}, b, [](In dy, In x, In y) { return -(dy * y / x); });
}
Tensor operator-(const Tensor& a, float b) { return a + -b; }
Tensor operator+(float a, const Tensor& b) { return b + a; }
Tensor operator*(float a, const Tensor& b) { return b * a; }
Tensor operator-(const Tensor& x) { return x * -1; }

Tensor exp(const Tensor& x) {
    return unary("exp", {Function::exp}, x, [](In dy, In, In y) { return dy * y; });
}
Tensor log(const Tensor& x) {
    return unary("log", {Function::log}, x, [](In dy, In input, In) { return dy / input; });
}
Tensor sqrt(const Tensor& x) {
    return unary("sqrt", {Function::sqrt}, x, [](In dy, In, In y) { return dy / y * 0.5F; });
}
Tensor relu(const Tensor& x) { return activation("relu", Function::relu, Function::relu_slope, x); }
Tensor gelu(const Tensor& x) { return activation("gelu", Function::gelu, Function::gelu_slope, x); }
Tensor silu(const Tensor& x) { return activation("silu", Function::silu, Function::silu_slope, x); }
Tensor tanh(const Tensor& x) { return activation("tanh", Function::tanh, Function::tanh_slope, x); }
Tensor sigmoid(const Tensor& x) { return activation("sigmoid", Function::sigmoid, Function::sigmoid_slope, x); }

}  // namespace lanewise::nn
