// lanewise bench perplexity: how well models predict a text, by the method of llama.cpp's llama-perplexity.

#include "cli/model_flags.hpp"
#include "formats/mapped_file.hpp"
#include "llm/engine/single_text.hpp"
#include "llm/generation/sampler.hpp"
#include "llm/model/loaded_model.hpp"
#include "message/message.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <memory>

namespace lanewise::cli {
namespace {

struct PerplexitySettings {
    ModelFlags model;
    std::string file;
    std::vector<std::string> others;
    std::uint32_t context = 0, chunks = 0;
};

constexpr std::uint32_t usual_chunk = 512, least_chunk = 4;

struct Perplexity {
    double value, standard_error;
    std::size_t tokens;
};

Perplexity perplexity_of(const std::vector<double>& losses) {
    const auto count = static_cast<double>(losses.size());
    double mean = 0;
    double squares = 0;
    for (const double loss : losses) mean += loss / count;
    for (const double loss : losses) squares += (loss - mean) * (loss - mean);
    return {std::exp(mean), std::exp(mean) * std::sqrt(squares / std::max(count - 1, 1.0) / count), losses.size()};
}

/// The first half of a chunk is only context.
Result<void> score_chunk(llm::SingleText& model, std::span<const llm::Token> chunk, std::vector<double>& losses) {
    auto position = static_cast<std::uint32_t>(chunk.size() / 2);
    model.truncate(0);
    LW_TRY(model.append(chunk.first(position + 1)));
    llm::Engine& engine = model.engine();
    while (position + 1 < chunk.size()) {
        std::vector<llm::Step> steps;
        for (; position + 1 < chunk.size() && steps.size() < engine.capacity().outputs; ++position)
            steps.push_back({0, position, chunk[position]});
        const auto drawn = LW_TRY(engine.run(steps, static_cast<std::uint32_t>(steps.size())));
        for (std::uint32_t output = 0; output < steps.size(); ++output) {
            if (drawn[output] == llm::no_token) return failure(ErrorKind::bad_data, "the logits are not finite");
            const std::span<const float> logits = LW_TRY(engine.logits(output));
            losses.push_back(llm::log_sum_exp(logits) - logits[chunk[steps[output].position + 1]]);
        }
    }
    return {};
}

Result<Perplexity> measure(const PerplexitySettings& options, const Device& device, const llm::ModelSource& source,
                           std::string_view words) {
    const llm::ModelConfig& config = source.checkpoint.config;
    const std::uint32_t size = options.context != 0 ? options.context : std::min(usual_chunk, config.context);
    std::vector<llm::Token> tokens = LW_TRY(llm::encode_prompt(*source.tokenizer, words));
    if (size < least_chunk) return failure(ErrorKind::invalid_argument, "--context must be {} or more", least_chunk);
    if (tokens.size() < size) {
        return failure(ErrorKind::invalid_argument,
                       "{} has {} tokens, and a chunk takes {}; give a longer text or a smaller --context",
                       options.file, tokens.size(), size);
    }
    if (std::ranges::max(tokens) >= config.vocabulary)
        return failure(ErrorKind::invalid_argument, "the tokenizer has tokens that the model lacks");

    llm::EngineOptions engine = llm::engine_options(options.model.model_options());
    engine.context = size;
    engine.texts = 1;
    engine.scores_every_token = true;
    auto model = LW_TRY(llm::SingleText::load(device, source.checkpoint, engine));
    const std::size_t chunks =
        std::min<std::size_t>(tokens.size() / size, options.chunks != 0 ? options.chunks : SIZE_MAX);
    std::vector<double> losses;
    for (std::size_t index = 0; index < chunks; ++index) {
        const std::span chunk = std::span(tokens).subspan(index * size, size);
        if (source.tokenizer->adds_start_token()) chunk.front() = tokens.front();
        LW_TRY(score_chunk(model, chunk, losses));
    }
    return perplexity_of(losses);
}

Result<void> bench(const PerplexitySettings& options) {
    const auto file = LW_TRY(formats::MappedFile::open(options.file));
    const Device device = LW_TRY(Device::open(options.model.device));
    std::vector<std::string> names{options.model.name};
    names.append_range(options.others);
    std::optional<double> first;
    for (const std::string& name : names) {
        const auto found = measure(options, device, LW_TRY(llm::ModelSource::open(name, options.model.model_options())),
                                   file.characters());
        if (!found) return failure(found.error().kind(), "{}: {}", name, found.error().message());
        std::printf("perplexity %.4f ± %.4f over %zu tokens", found->value, found->standard_error, found->tokens);
        if (first) std::printf(" (%+.2f%%)", 100 * (found->value / *first - 1));
        std::printf(": %s\n", name.c_str());
        std::fflush(stdout);
        first = first.value_or(found->value);
    }
    return {};
}

}  // namespace

Command bench_perplexity_command() {
    const auto options = std::make_shared<PerplexitySettings>();
    std::vector<Option> flags = options->model.flags();
    flags.append_range(std::vector<Option>{
        {"--file", "The text to predict", &options->file, true},
        {"--against", "Another model to measure, as a change from MODEL; may be repeated", &options->others},
        {"--context", "Tokens in a chunk, whose second half is scored (default: 512, or the model's context)",
         &options->context},
        {"--chunks", "How many chunks to score (default: all)", &options->chunks},
    });
    return {"bench perplexity", "Measure how well a language model predicts a text", std::move(flags),
            [options] { return bench(*options); }};
}

}  // namespace lanewise::cli
