// Values. tests/cli/training_test.py compares whole networks with PyTorch.

#include "nn/tensors.hpp"

namespace lanewise::test {
namespace {

TEST_CASE("elements broadcast and move as in NumPy", "[operations]") {
    const nn::Graph graph(GENERATE(every_device()));
    const Tensor x = graph.constant(std::vector<std::uint8_t>{1, 2, 3, 4, 5, 6}, {2, 3});
    CHECK(must((x * input_of(graph, {10, 100}, {2, 1}) - input_of(graph, {1, 2, 3}, {3})).read()) ==
          Floats{9, 18, 27, 399, 498, 597});
    CHECK(must(transpose(x).read()) == Floats{1, 4, 2, 5, 3, 6});
    CHECK(must(slice(x, -1, 1, 2).read()) == Floats{2, 3, 5, 6});
    CHECK(slice(x, 0, 1, 1).type() == nn::Type::u8);
    CHECK(must(embedding(x, graph.constant(Labels{1, 0, 1}, {3})).read()) == Floats{4, 5, 6, 1, 2, 3, 4, 5, 6});
    CHECK(must(windows(reshape(x, {6}), graph.constant(Labels{4, 1}, {2}), 2).read()) == Floats{5, 6, 2, 3});
}

TEST_CASE("reductions match loops along any axis", "[operations]") {
    const Device device = GENERATE(every_device());
    const nn::Graph graph(device);
    const std::int64_t longest = is_checker(device) ? 4099 : 70'001;
    for (const Shape& shape :
         {Shape{1, 1, 1}, {3, 7, 5}, {2, 129, 33}, {300, 3, 1}, {2, longest, 1}, {1, longest, 3}}) {
        CAPTURE(shape);
        const Floats values = random_values<float>(count_of(shape));
        const Tensor x = input_of(graph, values, shape);
        std::vector<double> sums(shape[0] * shape[2]), peaks(sums.size(), -2);
        for (std::size_t i = 0; i < values.size(); ++i) {
            const std::size_t place = i / shape[2] / shape[1] * shape[2] + i % shape[2];
            sums[place] += values[i];
            peaks[place] = std::max<double>(peaks[place], values[i]);
        }
        const auto found =
            run(must(nn::Program::compile({sum(x, 1), mean(x, 1) * static_cast<float>(shape[1]), max(x, 1)})));
        CHECK(worst_error(found[0], sums) < 1e-5);
        CHECK(worst_error(found[1], sums) < 1e-5);
        CHECK(worst_error(found[2], peaks) == 0);
    }
}

TEST_CASE("a product matches loops, small or large, with any chain after it", "[operations]") {
    const Device device = GENERATE(every_device());
    const nn::Graph graph(device);
    for (const Shape& sizes : {Shape{1, 1, 1}, {17, 15, 67}, {9, 16, 4100}}) {
        const std::int64_t rows = sizes[0], columns = sizes[1], inner = sizes[2];
        if (is_checker(device) && inner > 100) continue;
        CAPTURE(inner);
        const Floats a = random_values<float>(rows * inner, 1), b = random_values<float>(columns * inner, 2);
        const Floats bias = random_values<float>(columns, 3), addend = random_values<float>(rows * columns, 4);
        std::vector<double> layer, other;
        for (std::int64_t i = 0; i < rows * columns; ++i) {
            const float* const row = &a[i / columns * inner];
            const double sum = std::inner_product(row, row + inner, &b[i % columns * inner], 0.0);
            layer.push_back(std::max(sum + bias[i % columns], 0.0) + addend[i]);
            other.push_back((addend[i] - sum) / 2);
        }
        const Tensor x = input_of(graph, a, {rows, inner}), weight = input_of(graph, b, {columns, inner});
        const Tensor rest = input_of(graph, addend, {rows, columns});
        const std::vector outputs{relu(linear(x, weight, input_of(graph, bias, {columns}))) + rest,
                                  (rest - matmul(x, transpose(weight))) / 2};
        for (const nn::Type precision : {nn::Type::f32, nn::Type::bf16}) {
            // The mean keeps each result from being an output, which would be f32.
            const auto found =
                run(must(nn::Program::compile({mean(reshape(outputs[0], {-1, 1}), 1), outputs[1]}, {precision})));
            CHECK(worst_error(found[0], layer) < (precision == nn::Type::f32 ? 1e-5 : 1e-2));
            CHECK(worst_error(found[1], other) < (precision == nn::Type::f32 ? 1e-5 : 1e-2));
        }
    }
}

TEST_CASE("cross_entropy bears many classes and large logits", "[operations]") {
    const nn::Graph graph(GENERATE(every_device()));
    for (const std::int64_t classes : {1, 10, 1031, 4096}) {
        Floats logits = random_values<float>(3 * classes);
        for (float& logit : logits) logit = 300 + 5 * logit;
        const Labels labels{0, static_cast<std::uint32_t>(classes - 1), static_cast<std::uint32_t>(classes / 2)};
        double expected = 0;
        for (std::int64_t row = 0; row < 3; ++row) {
            double total = 0;
            for (std::int64_t i = 0; i < classes; ++i) total += std::exp(logits[row * classes + i] - 300.0);
            expected += (300 + std::log(total) - logits[row * classes + labels[row]]) / 3;
        }
        CHECK(
            worst_error(must(cross_entropy(input_of(graph, logits, {3, classes}), graph.constant(labels, {3})).read()),
                        {expected}, 1) < 1e-5);
    }
}

TEST_CASE("a bad shape is an error at once, with the operation and both shapes, and is passed on", "[operations]") {
    const Device device = GENERATE(every_device());
    const nn::Graph graph(device);
    const Tensor a = graph.input({2, 3}), b = graph.input({4, 5}), images = graph.input({1, 4, 4, 2});
    CHECK(refusal(matmul(a, b)) == "matmul: a is [2, 3] and b is [4, 5], but a's columns must be as many as b's rows");
    CHECK(refusal(sum(relu(a + b)) * 2) == "add: a is [2, 3] and b is [4, 5], but they do not broadcast");
    CHECK(refusal(linear(a, b)).starts_with("linear: x is [2, 3] and weight is [4, 5]"));
    CHECK(refusal(linear(b, b, a)).starts_with("linear: weight is [4, 5] and bias is [2, 3]"));
    CHECK(refusal(reshape(a, {4, -1})).starts_with("reshape: x is [2, 3] and the new shape is [4, -1]"));
    CHECK(refusal(rms_norm(a, b)).starts_with("rms_norm: x is [2, 3] and weight is [4, 5]"));
    CHECK(refusal(mean_squared_error(a, b)).starts_with("mean_squared_error: found is [2, 3] and wanted is [4, 5]"));
    CHECK(refusal(cross_entropy(a, graph.input({3}, nn::Type::u32)))
              .starts_with("cross_entropy: logits is [2, 3] and labels is [3]"));
    CHECK(refusal(convolve(images, graph.input({3, 5, 2, 2})))
              .starts_with("convolve: x is [1, 4, 4, 2] and weight is [3, 5, 2, 2]"));
    CHECK(refusal(attention(images, graph.input({1, 3, 4, 2}), graph.input({1, 3, 4, 2})))
              .starts_with("attention: q is 1x4x4x2 and k is 1x3x4x2"));
    CHECK(refusal(shuffled(a, b, 2).labels).starts_with("shuffled: examples is [2, 3] and labels is [4, 5]"));
    CHECK(refusal(slice(a, 1, 2, 2)).contains("has no 2 elements from 2"));
    CHECK(refusal(permute(a, {1, 1})).contains("each axis once"));
    CHECK(refusal(sum(a, 2)).contains("has no axis 2"));
    CHECK(refusal(graph.input({0, 3})).contains("each at least 1"));
    CHECK(refusal(graph.input({1 << 16, 1}) + graph.input({1 << 16})).contains("fewer than 2^32"));
    CHECK(refusal(softmax(graph.input({3}, nn::Type::u8))).contains("it takes f32"));
    CHECK(refusal(a + nn::Graph(device).input({1})).contains("different graphs"));
    CHECK(refusal(a + Tensor()).contains("empty"));
    must(graph.parameter("p", {2}).status());
    CHECK(refusal(graph.parameter("p", {3})).contains("p is [2] and the new shape is [3]"));
    CHECK(error_of(a.write(Floats(5))).message().contains("[2, 3] of f32, and the values are 5 of f32"));
    CHECK(error_of(nn::Program::compile({matmul(a, b)})).message().starts_with("matmul:"));
}

TEST_CASE("a label or an index out of range is a fault", "[operations]") {
    const nn::Graph graph(GENERATE(every_device()));
    const Tensor x = graph.input({2, 3});
    const Tensor bad = graph.constant(Labels{1, 3}, {2});
    CHECK(error_of(cross_entropy(x, bad).read())
              .message()
              .contains("a label of cross_entropy is not below the number of classes"));
    CHECK(error_of(embedding(x, bad).read()).message().contains("an index of embedding"));
}

}  // namespace
}  // namespace lanewise::test
