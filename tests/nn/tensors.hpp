#pragma once

#include <lanewise/nn.hpp>

#include "algo/values.hpp"
#include "support/devices.hpp"
#include "support/outcome.hpp"

#include <numeric>

namespace lanewise::test {

using nn::Shape;
using nn::Tensor;
using Floats = std::vector<float>;
using Labels = std::vector<std::uint32_t>;

inline std::size_t count_of(const Shape& shape) {
    return std::reduce(shape.begin(), shape.end(), std::size_t{1}, std::multiplies{});
}

inline Tensor input_of(const nn::Graph& graph, const Floats& values, const Shape& shape) {
    Tensor input = graph.input(shape);
    must(input.write(values));
    return input;
}
inline Tensor random_input(const nn::Graph& graph, const Shape& shape, std::uint64_t seed) {
    return input_of(graph, random_values<float>(count_of(shape), seed), shape);
}

inline std::vector<Floats> run(const nn::Program& program) {
    must(program.run());
    std::vector<Floats> all(program.outputs().size());
    std::ranges::transform(program.outputs(), all.begin(), [](const nn::Array& array) { return must(array.read()); });
    return all;
}

inline double difference(const Floats& found, const Floats& expected) {
    return worst_error(found, {expected.begin(), expected.end()});
}

inline std::string refusal(const Tensor& tensor) { return error_of(tensor.status()).message(); }

}  // namespace lanewise::test
