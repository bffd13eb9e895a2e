#include "nn/tensors.hpp"

#include <random>

namespace lanewise::test {
namespace {

using Tensors = const std::vector<Tensor>&;

struct Differentiated {
    const char* name;
    std::vector<Shape> shapes;
    Tensor (*function)(Tensors);
};

Tensor labels_beside(const Tensor& x, const Labels& values, const Shape& shape) {
    return must(x.graph()).constant(values, shape);
}

const Differentiated differentiated[] = {
    {"add", {{2, 1, 3}, {4, 1}}, [](Tensors x) { return x[0] + x[1]; }},
    {"subtract", {{3, 8}, {8}}, [](Tensors x) { return x[0] - x[1]; }},
    {"multiply", {{2, 3, 2}, {3, 1}}, [](Tensors x) { return x[0] * x[1] * x[0]; }},
    {"divide", {{}, {2, 3}}, [](Tensors x) { return x[0] / (x[1] + 3); }},
    {"constants", {{5}}, [](Tensors x) { return 2 - (3 * x[0] - 1) / 4 + 1 / (4 + -x[0]); }},
    {"exp", {{5}}, [](Tensors x) { return exp(x[0]); }},
    {"log and sqrt", {{5}}, [](Tensors x) { return log(x[0] + 3) + sqrt(x[0] + 3); }},
    {"relu", {{16}}, [](Tensors x) { return relu(x[0]); }},
    {"gelu", {{16}}, [](Tensors x) { return gelu(x[0]); }},
    {"silu", {{7}}, [](Tensors x) { return silu(x[0]); }},
    {"tanh", {{7}}, [](Tensors x) { return tanh(x[0]); }},
    {"sigmoid", {{7}}, [](Tensors x) { return sigmoid(x[0]); }},
    {"views", {{2, 3, 4}}, [](Tensors x) { return slice(reshape(permute(x[0], {2, 0, 1}), {4, -1}), 1, 1, 4); }},
    {"broadcast", {{3, 1}}, [](Tensors x) { return transpose(broadcast(x[0], {2, 3, 4}), 0, 2); }},
    {"sum and mean",
     {{2, 3, 4}},
     [](Tensors x) { return sum(x[0], 1, true) * mean(x[0]) + mean(x[0], -1, true) * sum(x[0] * x[0]) / 9; }},
    {"max", {{3, 4, 2}}, [](Tensors x) { return max(x[0], 1); }},
    {"matmul", {{2, 3, 4}, {4, 5}}, [](Tensors x) { return matmul(x[0], x[1]); }},
    {"batched matmul", {{2, 1, 4, 3}, {2, 2, 4}}, [](Tensors x) { return matmul(transpose(x[0]), transpose(x[1])); }},
    {"linear", {{3, 4}, {5, 4}, {5}}, [](Tensors x) { return tanh(linear(x[0], x[1], x[2])); }},
    {"softmax", {{3, 5}}, [](Tensors x) { return softmax(x[0]); }},
    {"log_softmax", {{3, 5}}, [](Tensors x) { return log_softmax(x[0]); }},
    {"layer_norm",
     {{3, 5}, {5}, {5}},
     [](Tensors x) { return layer_norm(x[0], x[1], x[2]) + layer_norm(x[0], {}, {}); }},
    {"rms_norm", {{3, 5}, {5}}, [](Tensors x) { return rms_norm(x[0], x[1]); }},
    {"embedding", {{4, 8}}, [](Tensors x) { return embedding(x[0], labels_beside(x[0], {3, 0, 3, 3, 1, 0}, {2, 3})); }},
    {"rope", {{2, 3, 2, 4}}, [](Tensors x) { return rope(x[0], 10); }},
    {"attention",
     {{1, 2, 3, 4}, {1, 1, 4, 4}, {1, 1, 4, 4}},
     [](Tensors x) { return nn::attention(x[0], x[1], x[2], {.is_causal = true}); }},
    {"convolve",
     {{1, 4, 3, 2}, {3, 2, 2, 2}, {3}},
     [](Tensors x) { return nn::convolve(x[0], x[1], x[2], {.stride = {2, 1}, .padding = {1, 0}}); }},
    {"pooling", {{1, 4, 4, 2}}, [](Tensors x) { return max_pool(x[0]) + average_pool(x[0]); }},
    {"cross_entropy", {{3, 5}}, [](Tensors x) { return cross_entropy(x[0], labels_beside(x[0], {4, 0, 2}, {3})); }},
    {"wide cross_entropy",
     {{2, 1, 16}},
     [](Tensors x) { return cross_entropy(x[0], labels_beside(x[0], {9, 7}, {2, 1})); }},
    {"mean_squared_error", {{2, 3}, {2, 3}}, [](Tensors x) { return mean_squared_error(x[0], x[1]); }},
    {"a gradient's gradient", {{4}}, [](Tensors x) { return backward(sum(x[0] * x[0] * x[0]), x).gradients[0]; }},
};

/// Even steps from -1.5 to 1.5, shuffled. None is near another, or near 0, where a function may have a corner.
Floats spaced_values(std::size_t count, std::uint32_t seed) {
    Floats values(count + count % 2);
    for (std::size_t i = 0; i < values.size(); ++i)
        values[i] = 3 * (static_cast<float>(i) + 0.5F) / static_cast<float>(values.size()) - 1.5F;
    std::ranges::shuffle(values, std::minstd_rand(seed));
    values.resize(count);
    return values;
}

TEST_CASE("each gradient matches finite differences", "[gradients]") {
    constexpr float step = 0x1p-7F;
    const Device device = GENERATE(every_device());
    for (const auto& [name, shapes, function] : differentiated) {
        INFO(name);
        const nn::Graph graph(device);
        std::vector<Floats> values;
        std::vector<Tensor> inputs;
        for (const Shape& shape : shapes) {
            values.push_back(spaced_values(count_of(shape), inputs.size() + 1));
            inputs.push_back(input_of(graph, values.back(), shape));
        }
        const Tensor result = function(inputs);
        must(result.status());
        const Floats weights = random_values<float>(count_of(result.shape()));
        const nn::Gradients found = backward(sum(result * graph.constant(weights, result.shape())), inputs);
        const std::vector<Floats> gradients = run(must(nn::Program::compile(found.gradients)));

        const nn::Program forward = must(nn::Program::compile({result}));
        for (std::size_t i = 0; i < inputs.size(); ++i) {
            const auto moved = [&](std::size_t element, float by) {
                Floats changed = values[i];
                changed[element] += by;
                must(inputs[i].write(changed));
                return std::inner_product(weights.begin(), weights.end(), run(forward)[0].begin(), 0.0, std::plus{},
                                          std::multiplies<double>{});
            };
            std::vector<double> slopes(gradients[i].begin(), gradients[i].end());
            const std::size_t tried = is_checker(device) ? 1 : slopes.size();

            for (std::size_t element = 0; element < tried; ++element)
                slopes[element] = (moved(element, step) - moved(element, -step)) / (2 * step);
            must(inputs[i].write(values[i]));
            CAPTURE(i);
            CHECK(worst_error(gradients[i], slopes) < 1e-3);
        }
    }
}

TEST_CASE("ties share a maximum's gradient, and none passes a detach", "[gradients]") {
    const nn::Graph graph(GENERATE(every_device()));
    const Tensor x = input_of(graph, {2, 1, 2}, {3});
    const Tensor unused = graph.input({2});
    CHECK(must(backward(max(x, 0), {x}).gradients[0].read()) == Floats{0.5, 0, 0.5});
    CHECK(must(backward(sum(x * detach(x)), {x}).gradients[0].read()) == Floats{2, 1, 2});
    CHECK(must(backward(sum(x), {unused}).gradients[0].read()) == Floats{0, 0});
}

TEST_CASE("backward names what it cannot do", "[gradients]") {
    const nn::Graph graph(GENERATE(every_device()));
    const Tensor x = graph.parameter("x", {3});
    CHECK(refusal(backward(x).loss) == "backward: the loss is [3], and must be one number");
    nn::Operation odd{"odd", [](auto&&...) { return Result<void>{}; }};
    const auto loss = [&] { return backward(nn::apply(odd, {x}, {{}})[0]).loss; };
    CHECK(refusal(loss()) == "backward: odd has no gradient");
    odd.gradient = [](const nn::Backward& use) { return use.gradients; };
    CHECK(refusal(loss()) == "odd: an input is [3] and its gradient is [], but they must be alike");
}

}  // namespace
}  // namespace lanewise::test
