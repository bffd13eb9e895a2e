#include <lanewise/nn/layers.hpp>

#include "nn/graph/state.hpp"

#include <cmath>

namespace lanewise::nn::layer {
namespace {

/// The last size of `x`.
Result<std::int64_t> width_of(const std::string& name, const Tensor& x) {
    LW_TRY(detail::check_rank(name, {x}, 1, detail::max_rank));
    return x.shape().back();
}

Initial for_inputs(std::int64_t count) { return Initial::uniform(1 / std::sqrt(static_cast<float>(count))); }

}  // namespace

Tensor linear(const std::string& name, const Tensor& x, std::int64_t outputs, bool has_bias) {
    const std::int64_t inputs = LW_TRY(width_of(name, x));
    const Graph graph = LW_TRY(x.graph());
    const Tensor weight = graph.parameter(name + ".weight", {outputs, inputs}, for_inputs(inputs));
    return nn::linear(x, weight, has_bias ? graph.parameter(name + ".bias", {outputs}, for_inputs(inputs)) : Tensor());
}

Tensor convolution(const std::string& name, const Tensor& x, std::int64_t outputs, std::int64_t side,
                   const algo::ConvolutionOptions& options) {
    const std::int64_t channels = LW_TRY(width_of(name, x));
    LW_TRY(detail::check_shape(name, {outputs, channels, side, side}));
    const Graph graph = LW_TRY(x.graph());
    const Initial initial = for_inputs(channels * side * side);
    const Tensor weight = graph.parameter(name + ".weight", {outputs, channels, side, side}, initial);
    return convolve(x, weight, graph.parameter(name + ".bias", {outputs}, initial), options);
}

Tensor embedding(const std::string& name, const Tensor& indices, std::int64_t count, std::int64_t size) {
    return nn::embedding(LW_TRY(indices.graph()).parameter(name + ".weight", {count, size}, Initial::normal(1)),
                         indices);
}

Tensor layer_norm(const std::string& name, const Tensor& x, float epsilon) {
    const Shape row{LW_TRY(width_of(name, x))};
    const Graph graph = LW_TRY(x.graph());
    const Tensor weight = graph.parameter(name + ".weight", row, Initial::constant(1));
    return nn::layer_norm(x, weight, graph.parameter(name + ".bias", row), epsilon);
}

Tensor rms_norm(const std::string& name, const Tensor& x, float epsilon) {
    const Shape row{LW_TRY(width_of(name, x))};
    return nn::rms_norm(x, LW_TRY(x.graph()).parameter(name + ".weight", row, Initial::constant(1)), epsilon);
}

}  // namespace lanewise::nn::layer
