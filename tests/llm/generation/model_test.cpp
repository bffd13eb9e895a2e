// The public interface, on stories260K.

#include <lanewise/llm.hpp>

#include "formats/json_value.hpp"
#include "support/devices.hpp"
#include "support/outcome.hpp"
#include "support/shared_data.hpp"

#include <cmath>
#include <thread>

namespace lanewise::llm {
namespace {

using namespace test;

constexpr std::string_view story = ", there was a little girl named Lily.";

Model stories(const Device& device = must(Device::open("cpu"))) {
    return must(Model::load(device, shared_path("data/llm/stories260K-F32.gguf").string()));
}

Generation once_upon_a_time(const Model& model, GenerationOptions options) {
    options.sampling.temperature = 0;
    return must(model.generate(must(model.encode("Once upon a time")), options));
}

std::string whole_text(Generation& generation) {
    std::string words;
    while (const auto piece = must(generation.next())) words += piece->text;
    return words;
}

TEST_CASE("a generation streams its text, says why it ended, and outlives its model's handle", "[generation]") {
    const Device device = GENERATE(every_device());
    Generation generation = once_upon_a_time(stories(device), {.max_tokens = 12});
    CHECK_FALSE(generation.ending());
    CHECK(whole_text(generation).starts_with(story));
    CHECK(generation.ending() == Ending::max_tokens);
    CHECK(generation.usage().prompt_tokens == 5);
    CHECK(generation.usage().new_tokens == 12);
}

TEST_CASE("co_await gives the text that waiting gives, and ends if the generation is dropped", "[generation]") {
    const auto awaited_text = [](Generation& generation) -> Task<Result<std::string>> {
        std::string words;
        while (const auto piece = LW_CO_TRY(co_await generation.next_async())) words += piece->text;
        co_return words;
    };
    const Model model = stories(GENERATE(every_device()));
    Generation generation = once_upon_a_time(model, {.max_tokens = 12});
    const std::string words = must(awaited_text(generation).get());
    CHECK(words.starts_with(story));
    CHECK(generation.ending() == Ending::max_tokens);
    generation = once_upon_a_time(model, {.max_tokens = 12});
    CHECK(whole_text(generation) == words);

    auto orphan = once_upon_a_time(model, {}).next_async();
    const auto piece = must(std::move(orphan).get());
    CHECK_FALSE(piece);
}

TEST_CASE("a text ends before a stop string, or with the context", "[generation]") {
    const Model model = stories();
    Generation generation = once_upon_a_time(model, {.stop = {"never", "irl nam"}});
    CHECK(whole_text(generation) == ", there was a little g");
    CHECK(generation.ending() == Ending::stop_string);

    generation = once_upon_a_time(model, {.max_tokens = 4, .stop = {" a large"}});
    CHECK(whole_text(generation) == ", there was a");

    generation = once_upon_a_time(model, {.ignores_end_token = true});
    whole_text(generation);
    CHECK(generation.ending() == Ending::context_full);
    CHECK(generation.usage().new_tokens == model.context() - 5 + 1);
}

TEST_CASE("another thread can cancel a generation, and the model goes on", "[generation]") {
    const Model model = stories();
    Generation generation = once_upon_a_time(model, {});
    CHECK(must(generation.next()));
    std::thread([&] { generation.cancel(); }).join();
    CHECK_FALSE(must(generation.next()));
    CHECK(generation.ending() == Ending::cancelled);
    generation = once_upon_a_time(model, {});
    CHECK(whole_text(generation).starts_with(story));
}

TEST_CASE("log-probabilities are the model's own, whatever is done to the logits", "[generation]") {
    const Model model = stories();
    const auto first_piece = [&](const Sampling& sampling) {
        return must(once_upon_a_time(model, {.sampling = sampling, .log_probabilities = 20}).next()).value_or(Piece{});
    };
    const Piece plain = first_piece({});
    REQUIRE(plain.likeliest.size() == 20);
    CHECK(plain.token == plain.likeliest[0].token);
    double total = 0;
    for (const ScoredToken& scored : plain.likeliest) total += std::exp(scored.log_probability);
    CHECK(std::abs(total - 0.999) < 0.001);

    const Piece biased = first_piece({.logit_bias = {{plain.likeliest[0].token, -100}}});
    CHECK(biased.token == plain.likeliest[1].token);
    CHECK(biased.log_probability == plain.likeliest[1].log_probability);
}

TEST_CASE("a schema holds a model that knows no JSON", "[generation]") {
    const Model model = stories();
    const std::string schema =
        R"({"type": "object", "required": ["name", "age"], "additionalProperties": false, "properties":
        {"name": {"type": "string", "maxLength": 8}, "age": {"type": "integer", "minimum": 3, "maximum": 90}}})";
    for (std::uint32_t seed = 0; seed < 10; ++seed) {
        const Sampling sampling{.temperature = 1, .top_k = seed % 2 * 5, .seed = seed};
        Generation generation =
            must(model.generate(must(model.encode("Lily")), {.sampling = sampling, .json_schema = schema}));
        const std::string words = whole_text(generation);
        CAPTURE(words);
        CHECK(generation.ending() == Ending::end_token);
        const auto person = must(formats::JsonValue::parse(words, "the text"));
        CHECK(person["name"].as<std::string>() != nullptr);
        CHECK(std::abs(person["age"].number().value_or(0) - 46.5) <= 43.5);
    }
}

TEST_CASE("a bad prompt or option is refused by name", "[generation]") {
    const Model model = stories();
    const auto refusal = [&](std::vector<Token> prompt, const GenerationOptions& options) {
        return error_of(model.generate(std::move(prompt), options)).message();
    };
    CHECK(refusal({}, {}).contains("empty"));
    CHECK(refusal(std::vector<Token>(129), {}).contains("context holds 128"));
    CHECK(refusal({512}, {}).contains("vocabulary of 512"));
    CHECK(refusal({1}, {.sampling = {.temperature = NAN}}).contains("temperature"));
    CHECK(refusal({1}, {.sampling = {.top_p = 2}}).contains("top_p"));
    CHECK(refusal({1}, {.sampling = {.logit_bias = {{512, 1}}}}).contains("token 512"));
    CHECK(refusal({1}, {.stop = {""}}).contains("stop strings"));
    CHECK(refusal({1}, {.json_schema = "{"}).contains("the schema"));
    CHECK(refusal({1}, {.log_probabilities = 21}).contains("at most 20"));
    CHECK(error_of(model.encode_chat(std::vector<Message>{{"<s>", "Hello"}})).message().contains("'role'"));
}

}  // namespace
}  // namespace lanewise::llm
