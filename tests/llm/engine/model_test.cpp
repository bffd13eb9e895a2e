#include "llm/engine/model.hpp"

#include "llm/engine/fixtures.hpp"

#include <catch2/matchers/catch_matchers_string.hpp>

#include <algorithm>

namespace lanewise::test {
namespace {

using Catch::Matchers::ContainsSubstring;
using Tokens = std::vector<std::uint32_t>;

// Bounds on the logits' relative error, each set by the coarsest rounding on the way.
constexpr double f32_tolerance = 1e-5;
constexpr double f16_cache_tolerance = 1e-3;
constexpr double eight_bit_tolerance = 3e-2;

llm::Checkpoint small_model(ElementType type) {
    return must(llm::random_checkpoint({"small", 2, 256, 512, 4, 2, 301, 400, type, type}, 1));
}

Tokens some_tokens(std::uint32_t count) {
    Tokens tokens(count);
    for (std::uint32_t i = 0; i < count; ++i) tokens[i] = (i * i * 31 + 7) % 301;
    return tokens;
}

void check_logits(const Device& device, const llm::Checkpoint& checkpoint, std::uint32_t length, double tolerance) {
    const Tokens tokens = some_tokens(length);
    const Doubles want = reference_logits(checkpoint, tokens);
    for (const llm::Schedule schedule : schedules_of(device)) {
        CAPTURE(schedule, length);
        llm::Model model = must(llm::Model::load(device, checkpoint, {length, schedule}));
        must(model.append(tokens));
        CHECK(relative_error(must(model.logits()), want) < tolerance);
    }
}

Tokens generated(llm::Model& model, std::uint32_t count, llm::Sampling sampling = {}) {
    Tokens tokens;
    must(model.generate(count, sampling, [&](std::uint32_t token) {
        tokens.push_back(token);
        return true;
    }));
    return tokens;
}

}  // namespace

TEST_CASE("a model's logits match double precision for each weight type", "[engine]") {
    const Device device = GENERATE(every_device());
    const ElementType type = GENERATE(from_range(every_weight_type));
    CAPTURE(formats::layout_of(type).name);
    const double tolerance = type == ElementType::f32 ? f32_tolerance
                             : rounds_input(type)     ? eight_bit_tolerance
                                                      : f16_cache_tolerance;
    llm::Checkpoint checkpoint = small_model(type);
    check_logits(device, checkpoint, 1, tolerance);
    check_logits(device, checkpoint, 300, tolerance);

    checkpoint.output.reset();
    checkpoint.config.rope_pairing = llm::RopePairing::halves;
    check_logits(device, checkpoint, 9, tolerance);
}

TEST_CASE("whole layers match double precision at the shapes of Llama 2 7B and TinyLlama", "[engine]") {
    const Device device = GENERATE(every_device());
    llm::RandomModel shape = *std::ranges::find(llm::benchmark_models(), GENERATE("llama2-7b-q4_0", "tinyllama-q4_0"),
                                                &llm::RandomModel::name);
    CAPTURE(shape.name);
    shape.layers = 2;
    check_logits(device, must(llm::random_checkpoint(shape, 2)), 4, eight_bit_tolerance);
}

TEST_CASE("layer norms, biases, GELU and learned positions match double precision", "[engine]") {
    const Device device = GENERATE(every_device());
    llm::Checkpoint checkpoint =
        must(llm::random_checkpoint({"odd", 2, 300, 77, 3, 3, 301, 20, ElementType::f32, ElementType::f32}, 3));
    const auto add_bias = [&](llm::Affine& affine) {
        const llm::Tensor& weight = affine.weight;
        affine.bias =
            random_tensor(checkpoint.storage, ElementType::f16, 1, weight.rows == 1 ? weight.columns : weight.rows);
    };
    for (llm::LayerWeights& layer : checkpoint.layers) {
        for (llm::Affine* affine : {&layer.query, &layer.value, &layer.attention_output, &layer.up, &layer.down})
            add_bias(*affine);
    }
    checkpoint.config.rope_pairing = llm::RopePairing::halves;
    check_logits(device, checkpoint, 11, f32_tolerance);

    checkpoint.config.norm = llm::Norm::layer;
    checkpoint.config.activation = llm::Activation::gelu_tanh;
    checkpoint.config.rope_frequencies.clear();
    checkpoint.position_embedding = random_tensor(checkpoint.storage, ElementType::bf16, 20, 300);
    add_bias(checkpoint.output_norm);
    for (llm::LayerWeights& layer : checkpoint.layers) {
        layer.gate.reset();
        add_bias(layer.attention_norm);
    }
    check_logits(device, checkpoint, 11, f32_tolerance);
}

TEST_CASE("the matrices of one layer may differ in weight type", "[engine]") {
    const Device device = GENERATE(every_device());
    llm::Checkpoint checkpoint = small_model(ElementType::q4_0);
    const auto retype = [&](llm::Tensor& weight, ElementType type) {
        weight = random_tensor(checkpoint.storage, type, weight.rows, weight.columns);
    };
    retype(checkpoint.layers[0].value.weight, ElementType::q6_k);
    retype(checkpoint.layers[0].down.weight, ElementType::f16);
    retype(checkpoint.layers[1].key.weight, ElementType::bf16);
    retype(checkpoint.layers[1].up.weight, ElementType::q8_0);
    check_logits(device, checkpoint, 7, eight_bit_tolerance);
}

TEST_CASE("sharding the matrices changes no logit by more than rounding", "[engine]") {
    const Device device = GENERATE(every_device());
    const llm::Checkpoint checkpoint = small_model(ElementType::f32);
    const Tokens tokens = some_tokens(12);
    const Doubles want = reference_logits(checkpoint, tokens);
    const std::size_t shard_bytes = GENERATE(1, 100'000);
    for (const llm::Schedule schedule : schedules_of(device)) {
        llm::Model model = must(llm::Model::load(device, checkpoint, {12, schedule, shard_bytes}));
        must(model.append(tokens));
        CHECK(relative_error(must(model.logits()), want) < f32_tolerance);
    }
}

TEST_CASE("a text continues alike however it was put together", "[engine]") {
    const Device device = GENERATE(every_device());
    llm::Model model = must(llm::Model::load(device, small_model(ElementType::f32), {300}));
    const llm::Sampling sampling{1, 42};
    must(model.append(some_tokens(250)));
    const Tokens whole = generated(model, 20, sampling);
    REQUIRE(whole.size() == 20);

    model.truncate(250);
    must(model.generate(20, sampling, [&](std::uint32_t) { return model.tokens().size() < 253; }));
    REQUIRE(model.tokens().size() == 253);
    must(model.append(std::span(whole).subspan(3, 5)));
    CHECK(generated(model, 12, sampling) == Tokens(whole.begin() + 8, whole.end()));
}

TEST_CASE("outgrowing the context is an error, after the tokens that fit", "[engine]") {
    const Device device = GENERATE(every_device());
    llm::Model model = must(llm::Model::load(device, small_model(ElementType::f32), {8}));
    CHECK_THAT(error_of(model.append(some_tokens(9))).message(), ContainsSubstring("context holds 8"));
    CHECK_THAT(error_of(model.append(Tokens{301})).message(), ContainsSubstring("vocabulary of 301"));
    must(model.append(some_tokens(6)));
    CHECK_THAT(error_of(model.generate(4, {}, [](std::uint32_t) { return true; })).message(),
               ContainsSubstring("full after 3 of the 4"));
    CHECK(model.tokens().size() == 9);
    model.truncate(6);
    CHECK(generated(model, 3).size() == 3);
}

TEST_CASE("a model too large for the device is refused before anything is allocated", "[engine]") {
    const Device device = GENERATE(every_device());
    llm::Checkpoint checkpoint = small_model(ElementType::f16);
    checkpoint.config.context = 4'000'000'000;
    const Error error = error_of(llm::Model::load(device, checkpoint, {checkpoint.config.context}));
    CHECK(error.kind() == ErrorKind::out_of_memory);
    CHECK_THAT(error.message(), ContainsSubstring("too large for " + device.info().name));
}

TEST_CASE("weights that are not finite are reported", "[engine]") {
    const Device device = GENERATE(every_device());
    llm::Checkpoint checkpoint = small_model(GENERATE(ElementType::f32, ElementType::q4_0));
    llm::Tensor& gate = checkpoint.layers[0].gate->weight;
    std::vector<std::byte> damaged(gate.bytes.begin(), gate.bytes.end());
    std::ranges::fill_n(damaged.begin(), 4, std::byte{0xFF});
    gate.bytes = damaged;
    llm::Model model = must(llm::Model::load(device, checkpoint, {8}));
    must(model.append(some_tokens(2)));
    CHECK_THAT(error_of(model.generate(4, {}, [](std::uint32_t) { return true; })).message(),
               ContainsSubstring("not finite"));
}

}  // namespace lanewise::test
