#include "nn/tensors.hpp"

#include <random>

namespace lanewise::test {
namespace {

using Steps = std::vector<std::string>;

Steps steps_of(const std::vector<Tensor>& outputs, const nn::CompileOptions& options = {}) {
    return must(nn::Program::compile(outputs, options)).steps();
}

TEST_CASE("bias, activation and element-wise chains join their producers", "[optimiser]") {
    const nn::Graph graph(GENERATE(every_device()));
    const Tensor x = graph.input({4, 4}), y = graph.input({4, 4});
    CHECK(steps_of({x + gelu(nn::layer::linear("layer", x, 4))}) == Steps{"linear+add+gelu+add"});
    CHECK(steps_of({y / sigmoid(transpose(x) * 2)}) == Steps{"multiply+sigmoid+divide"});
    CHECK(steps_of({matmul(transpose(x), transpose(y))}) == Steps{"matmul"});
    CHECK(steps_of({relu(x + y)}, {.fuses = false}) == Steps{"add", "relu"});
    const Tensor shared = x + y;
    CHECK(steps_of({exp(shared), tanh(shared)}) == Steps{"add", "exp", "tanh"});
}

TEST_CASE("constants are folded, and dead nodes and dropout dropped", "[optimiser]") {
    const nn::Graph graph(GENERATE(every_device()));
    const Tensor x = input_of(graph, {1, 2}, {2});
    const Tensor constant = graph.constant(Floats{1, 2, 3, 4}, {2, 2});
    must(softmax(x).status());
    const nn::Program program = must(nn::Program::compile({dropout(x, 0.5F) + sum(matmul(constant, constant) + 1, 0)}));
    CHECK(program.steps() == Steps{"add"});
    CHECK(run(program)[0] == Floats{25, 36});
}

TEST_CASE("values that never live at once share memory", "[optimiser]") {
    const nn::Graph graph(GENERATE(every_device()));
    Tensor x = graph.input({16, 16});
    for (int i = 0; i < 10; ++i) x = softmax(x);
    CHECK(must(nn::Program::compile({x})).work_bytes() == 2 * 16 * 16 * sizeof(float));
    const auto bytes = [&](nn::Type precision) {
        return must(nn::Program::compile({sum(matmul(graph.input({64, 1}), graph.input({1, 64})))}, {precision}))
            .work_bytes();
    };
    CHECK(bytes(nn::Type::bf16) < 0.6 * bytes(nn::Type::f32));
}

/// Each operation takes any of the last few results, so that some have one user and some many.
std::vector<Tensor> random_network(const nn::Graph& graph, std::int64_t side, std::minstd_rand& random) {
    const Tensor row = random_input(graph, {side}, 3);
    const std::vector inputs{random_input(graph, {side, side}, 1), random_input(graph, {side, side}, 2), row};
    std::vector all{graph.constant(random_values<float>(side * side, 4), {side, side}), inputs[0], inputs[1]};
    const auto pick = [&] { return all[all.size() - 1 - random() % 3 * (random() % 2)]; };
    for (int i = 0; i < 14; ++i) {
        const Tensor a = pick(), b = all[random() % all.size()];
        const Tensor made[] = {a + b,
                               b - a,
                               a * tanh(b),
                               a / (b * b + 2),
                               a * 0.7F,
                               row + a,
                               silu(a),
                               gelu(a),
                               sigmoid(a),
                               transpose(a),
                               matmul(a, b) / 4,
                               linear(b, a, row) / 4,
                               a - mean(b, 1, true),
                               softmax(a),
                               reshape(reshape(a, {-1}) + 1, {side, side}),
                               broadcast(slice(a, 0, 1, 1), {side, side})};
        all.push_back(made[random() % std::size(made)]);
    }
    std::vector outputs = backward(mean(all.back() * inputs[0]), inputs).gradients;
    outputs.insert(outputs.end(), {all.back(), pick(), all[random() % all.size()]});
    return outputs;
}

TEST_CASE("fusing changes no result, and a lower precision changes each a little", "[optimiser]") {
    const Device device = GENERATE(every_device());
    for (std::uint32_t seed = 1; seed <= (is_checker(device) ? 2 : 60); ++seed) {
        CAPTURE(seed);
        std::minstd_rand random(seed);
        const std::vector<Tensor> outputs = random_network(nn::Graph(device), seed % 2 == 0 ? 8 : 5, random);
        const auto expected = run(must(nn::Program::compile(outputs, {.fuses = false})));
        const nn::Program fused = must(nn::Program::compile(outputs));
        const auto found = run(fused);
        const auto lowered = run(must(nn::Program::compile(outputs, {nn::Type::bf16})));
        CHECK(run(fused) == found);
        for (std::size_t i = 0; i < outputs.size(); ++i) {
            CHECK(worst_error(found[i], {expected[i].begin(), expected[i].end()}, 0.01) < 1e-5);
            CHECK(worst_error(lowered[i], {expected[i].begin(), expected[i].end()}, 0.01) < 0.1);
        }
    }
}

}  // namespace
}  // namespace lanewise::test
