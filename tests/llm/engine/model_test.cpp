#include "llm/engine/single_text.hpp"

#include "llm/engine/fixtures.hpp"

#include <catch2/matchers/catch_matchers_string.hpp>

#include <algorithm>
#include <numeric>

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
        auto model = must(llm::SingleText::load(device, checkpoint, {.context = length, .schedule = schedule}));
        must(model.append(tokens));
        CHECK(relative_error(must(model.logits()), want) < tolerance);
    }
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
    check_logits(device, checkpoint, std::ranges::contains(main_weight_types, type) ? 300 : 40, tolerance);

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
        for (llm::Affine* affine : {&layer.query, &layer.value, &layer.attention_output, &layer.feed_forwards[0].up,
                                    &layer.feed_forwards[0].down})
            add_bias(*affine);
    }
    checkpoint.config.rope_pairing = llm::RopePairing::halves;
    check_logits(device, checkpoint, 11, f32_tolerance);

    checkpoint.config.norm = llm::Norm::layer;
    checkpoint.config.activation = llm::Activation::gelu_tanh;
    checkpoint.config.rope.reset();
    checkpoint.position_embedding = random_tensor(checkpoint.storage, ElementType::bf16, 20, 300);
    add_bias(checkpoint.output_norm);
    for (llm::LayerWeights& layer : checkpoint.layers) {
        layer.feed_forwards[0].gate.reset();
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
    retype(checkpoint.layers[0].feed_forwards[0].down.weight, ElementType::f16);
    retype(checkpoint.layers[1].key.weight, ElementType::bf16);
    retype(checkpoint.layers[1].feed_forwards[0].up.weight, ElementType::q8_0);
    check_logits(device, checkpoint, 7, eight_bit_tolerance);
}

TEST_CASE("sharding the matrices changes no logit by more than rounding", "[engine]") {
    const Device device = GENERATE(every_device());
    const llm::Checkpoint checkpoint = small_model(ElementType::f32);
    const Tokens tokens = some_tokens(12);
    const Doubles want = reference_logits(checkpoint, tokens);
    const std::size_t shard_bytes = GENERATE(1, 100'000);
    for (const llm::Schedule schedule : schedules_of(device)) {
        auto model = must(llm::SingleText::load(device, checkpoint,
                                                {.context = 12, .schedule = schedule, .max_shard_bytes = shard_bytes}));
        must(model.append(tokens));
        CHECK(relative_error(must(model.logits()), want) < f32_tolerance);
    }
}

TEST_CASE("an embedding that stays on the host gives the same logits", "[engine]") {
    const Device device = GENERATE(every_device());
    const llm::Checkpoint checkpoint = small_model(ElementType::q4_k);
    const auto logits_with = [&](std::size_t max_embedding_bytes) {
        auto model = must(
            llm::SingleText::load(device, checkpoint, {.context = 12, .max_embedding_bytes = max_embedding_bytes}));
        must(model.append(some_tokens(12)));
        return must(model.logits());
    };
    CHECK(logits_with(0) == logits_with(SIZE_MAX));
}

TEST_CASE("texts of several lengths in one pass each match double precision", "[engine]") {
    const Device device = GENERATE(every_device());
    const llm::Checkpoint checkpoint =
        must(llm::random_checkpoint({"small", 2, 128, 192, 4, 2, 301, 640, ElementType::f16, ElementType::f16}, 1));
    auto engine = must(llm::Engine::load(device, checkpoint, {.context = 640, .texts = 3, .batch = 700}));
    const std::array texts{some_tokens(GENERATE(40, 530)), Tokens{5}, Tokens{9, 8, 7, 6}};
    std::vector<llm::Step> steps;
    for (std::uint32_t text = 0; text < texts.size(); ++text) {
        Tokens pages(20);
        std::iota(pages.begin(), pages.end(), 20 * text);
        must(engine.set_pages(text, pages));
        for (std::uint32_t at = 0; at < texts[text].size(); ++at) {
            steps.insert(at + 1 == texts[text].size() ? steps.begin() + text : steps.end(),
                         {text, at, texts[text][at]});
        }
    }
    std::vector<Doubles> want;
    want.reserve(texts.size());
    for (const Tokens& text : texts) want.push_back(reference_logits(checkpoint, text));
    // With their prompts, and again without.
    for (const std::size_t count : {steps.size(), texts.size()}) {
        must(engine.run(std::span(steps).first(count), texts.size()));
        for (std::uint32_t text = 0; text < texts.size(); ++text)
            CHECK(relative_error(must(engine.logits(text)), want[text]) < f16_cache_tolerance);
    }
}

TEST_CASE("a text continues alike however it was put together", "[engine]") {
    const Device device = GENERATE(every_device());
    auto model = must(llm::SingleText::load(device, small_model(ElementType::f32), {300}));
    must(model.append(some_tokens(250)));
    must(model.generate(20, 1, 42));
    const Tokens whole(std::from_range, model.tokens());
    REQUIRE(whole.size() == 270);

    model.truncate(253);
    must(model.append(std::span(whole).subspan(253, 5)));
    must(model.generate(12, 1, 42));
    CHECK(Tokens(std::from_range, model.tokens()) == whole);
}

TEST_CASE("a smaller cache costs no more than its rounding", "[engine]") {
    const Device device = GENERATE(every_device());
    const auto [format, tolerance] =
        GENERATE(std::pair(llm::CacheFormat::f16, f16_cache_tolerance), std::pair(llm::CacheFormat::q8, 1e-2));
    const llm::Checkpoint checkpoint = small_model(ElementType::f32);
    const Tokens tokens = some_tokens(70);
    const Doubles want = reference_logits(checkpoint, tokens);
    const std::size_t full_bytes = must(llm::Engine::load(device, checkpoint, {70})).cache_bytes();
    for (const std::uint32_t batch : {1, 24}) {
        auto model =
            must(llm::SingleText::load(device, checkpoint, {.context = 70, .cache_format = format, .batch = batch}));
        must(model.append(tokens));
        CHECK(relative_error(must(model.logits()), want) < tolerance);
        CHECK(model.engine().cache_bytes() == (format == llm::CacheFormat::f16 ? full_bytes / 2 : full_bytes * 9 / 32));
    }
}

TEST_CASE("a model too large for the device is refused before anything is allocated", "[engine]") {
    const Device device = GENERATE(every_device());
    llm::Checkpoint checkpoint = small_model(ElementType::f16);
    checkpoint.config.context = 4'000'000'000;
    const Error error = error_of(llm::Engine::load(device, checkpoint, {checkpoint.config.context}));
    CHECK(error.kind() == ErrorKind::out_of_memory);
    CHECK_THAT(error.message(), ContainsSubstring("too large for " + device.info().name));
}

}  // namespace lanewise::test
