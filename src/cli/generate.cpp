// lanewise generate: continues a prompt with a language model.

#include "cli/model_flags.hpp"
#include "cli/stopwatch.hpp"
#include "formats/json_text.hpp"
#include "formats/mapped_file.hpp"
#include "llm/model/loaded_model.hpp"
#include "message/message.hpp"

#include <algorithm>
#include <cstdio>
#include <memory>

namespace lanewise::cli {
namespace {

constexpr std::uint32_t default_tokens = 256;

struct GenerateSettings {
    ModelFlags model;
    SamplingFlags sampling;
    std::string prompt, schema;
    std::vector<std::string> stop;
    std::uint64_t max_tokens = not_given;
    bool json = false, log_probabilities = false;
};

/// What has been generated.
struct Continuation {
    std::vector<llm::Token> ids;
    std::vector<float> log_probabilities;
    std::string text;
    double seconds = 0;  ///< From the first token to the last.
};

bool show(std::string_view bytes) {
    return std::fwrite(bytes.data(), 1, bytes.size(), stdout) == bytes.size() && std::fflush(stdout) == 0;
}

template <class Number>
std::string json_array(const std::vector<Number>& numbers) {
    std::string items;
    for (const Number number : numbers) items += text("{}{}", items.empty() ? "" : ", ", number);
    return "[" + items + "]";
}

std::string json_report(const GenerateSettings& options, const std::vector<llm::Token>& prompt,
                        const Continuation& made) {
    return text("{{\"prompt_ids\": {}, \"ids\": {}, \"text\": {}{}}}", json_array(prompt), json_array(made.ids),
                formats::json_string(made.text),
                options.log_probabilities ? ", \"logprobs\": " + json_array(made.log_probabilities) : "");
}

Result<llm::GenerationOptions> generation_options(const GenerateSettings& options) {
    llm::GenerationOptions all{LW_TRY(options.sampling.sampling()),
                               token_limit(options.max_tokens).value_or(default_tokens), options.stop, options.schema};
    if (options.schema.starts_with('@'))
        all.json_schema = LW_TRY(formats::MappedFile::open(options.schema.substr(1))).characters();
    if (!options.schema.empty() && all.json_schema.empty())
        return failure(ErrorKind::bad_data, "{}: the schema is empty", options.schema.substr(1));
    if (options.log_probabilities) all.log_probabilities = 0;
    return all;
}

Result<void> read_all(llm::Generation& generation, const GenerateSettings& options, Continuation& made) {
    Stopwatch since_first;
    while (const auto piece = LW_TRY(generation.next())) {
        made.text += piece->text;
        if (piece->token) {
            if (made.ids.empty()) since_first = {};
            made.seconds = since_first.seconds();
            made.ids.push_back(*piece->token);
            made.log_probabilities.push_back(piece->log_probability);
        }
        if (!options.json && !show(piece->text)) generation.cancel();
    }
    return {};
}

Result<void> generate(const GenerateSettings& options) {
    const std::string& name = options.model.name;
    const auto about_model = [&](const Error& error) { return failure(error.kind(), "{}: {}", name, error.message()); };
    llm::Order order{.options = LW_TRY(generation_options(options))};
    const std::uint32_t budget = order.options.max_tokens.value_or(0);
    const Device device = LW_TRY(Device::open(options.model.device));
    const auto source = LW_TRY(llm::ModelSource::open(name, options.model.model_options()));
    const std::vector<llm::Token> prompt = order.prompt = LW_TRY(llm::encode_prompt(*source.tokenizer, options.prompt));

    // The last new token is never fed back, so it takes no position.
    llm::EngineOptions engine = llm::engine_options(options.model.model_options());
    engine.texts = 1;
    engine.context = static_cast<std::uint32_t>(
        std::clamp<std::uint64_t>(prompt.size() + std::max(budget, 1U) - 1, 1, source.checkpoint.config.context));
    Result<llm::Generation> generation =
        LW_TRY(llm::detail::LoadedModel::load(device, source, engine))->start(std::move(order));
    if (!generation) return about_model(generation.error());

    // What was generated before an error is still shown.
    Continuation made;
    if (!options.json) show(options.prompt);
    const Result<void> outcome = read_all(*generation, options, made);
    if (!show(options.json ? json_report(options, prompt, made) + "\n" : "\n"))
        return failure(ErrorKind::io, "cannot write to standard output");
    if (!outcome) return about_model(outcome.error());
    if (generation->ending() == llm::Ending::context_full && options.max_tokens != not_given) {
        return failure(
            ErrorKind::invalid_argument,
            "{}: the context of {} tokens is full after {} of the {} new tokens; shorten the prompt or ask for fewer",
            name, engine.context, made.ids.size(), budget);
    }
    if (made.ids.size() > 1) {
        std::fprintf(stderr, "%zu tokens on %s, %.1f tokens/s\n", made.ids.size(), device.info().name.c_str(),
                     static_cast<double>(made.ids.size() - 1) / made.seconds);
    }
    return {};
}

}  // namespace

Command generate_command() {
    const auto options = std::make_shared<GenerateSettings>();
    std::vector<Option> flags = options->model.flags();
    flags.append_range(std::vector<Option>{
        {"--prompt", "The text to continue", &options->prompt},
        {"--max-tokens", "Stop after this many new tokens (default: 256, or what the context holds)",
         &options->max_tokens},
        {"--stop", "Stop before this text; may be repeated", &options->stop},
        {"--json-schema", "Generate JSON that is valid under this schema, or under the one in @FILE", &options->schema},
        {"--json", "Print prompt_ids, ids and text as JSON", &options->json},
        {"--logprobs", "With --json, add each new token's log-probability", &options->log_probabilities},
    });
    flags.append_range(options->sampling.flags());
    return {"generate", "Continue a prompt with a language model", std::move(flags),
            [options] { return generate(*options); }};
}

}  // namespace lanewise::cli
