// lanewise generate: continues a prompt with a language model.

#include <lanewise/lanewise.hpp>

#include "cli/command.hpp"
#include "cli/stopwatch.hpp"
#include "formats/json_text.hpp"
#include "llm/checkpoint/checkpoint.hpp"
#include "llm/engine/model.hpp"
#include "llm/hub/hub.hpp"
#include "llm/tokenizer/text_stream.hpp"
#include "llm/tokenizer/tokenizer.hpp"
#include "message/message.hpp"

#include <algorithm>
#include <cstdio>
#include <limits>
#include <memory>
#include <random>

namespace lanewise::cli {
namespace {

using Tokens = std::vector<std::uint32_t>;

constexpr std::uint64_t not_given = std::numeric_limits<std::uint64_t>::max();
constexpr std::uint32_t default_tokens = 256;

struct Options {
    std::string model, prompt, tokenizer, device;
    std::uint64_t max_tokens = not_given;
    double temperature = 0.8;
    std::uint64_t seed = not_given;
    bool json = false;
};

/// Names the model in an error of the engine, which knows no files.
template <class T>
Result<T> about(const std::string& model, Result<T> result) {
    if (!result) return failure(result.error().kind(), "{}: {}", model, result.error().message());
    return result;
}

bool show(std::string_view bytes) {
    return std::fwrite(bytes.data(), 1, bytes.size(), stdout) == bytes.size() && std::fflush(stdout) == 0;
}

std::string json_array(const Tokens& ids) {
    std::string items;
    for (const std::uint32_t id : ids) items += text("{}{}", items.empty() ? "" : ", ", id);
    return "[" + items + "]";
}

Result<Tokens> encode_prompt(const llm::Tokenizer& tokenizer, const Options& options, std::uint32_t context) {
    Tokens ids = LW_TRY(tokenizer.encode(options.prompt));
    if (const auto start = tokenizer.start_token(); start && (tokenizer.adds_start_token() || ids.empty())) {
        ids.insert(ids.begin(), *start);
    }
    if (ids.empty()) {
        return failure(ErrorKind::invalid_argument, "{}: the model has no start token, so it needs a --prompt",
                       options.model);
    }
    if (ids.size() > context) {
        return failure(ErrorKind::invalid_argument, "{}: the prompt has {} tokens, and the model's context holds {}",
                       options.model, ids.size(), context);
    }
    return ids;
}

/// The tokens asked for; by default no more than `room`.
std::uint32_t token_budget(const Options& options, std::uint64_t room) {
    const std::uint64_t most = std::numeric_limits<std::uint32_t>::max();
    return static_cast<std::uint32_t>(options.max_tokens == not_given ? std::min<std::uint64_t>(default_tokens, room)
                                                                      : std::min(options.max_tokens, most));
}

llm::Sampling sampling_of(const Options& options) {
    std::random_device entropy;
    return {static_cast<float>(options.temperature),
            options.seed != not_given ? options.seed : std::uint64_t{entropy()} << 32 | entropy()};
}

Result<void> generate(const Options& options) {
    if (!(options.temperature >= 0 && options.temperature <= std::numeric_limits<float>::max())) {
        return failure(ErrorKind::invalid_argument, "--temperature must be a finite number, 0 or more");
    }
    const Device device = LW_TRY(Device::open(options.device));
    const auto path = LW_TRY(llm::locate_model(options.model));
    const llm::Checkpoint checkpoint = LW_TRY(llm::open_checkpoint(path));
    const llm::ModelConfig& config = checkpoint.config;
    const auto tokenizer = LW_TRY(llm::open_tokenizer(
        options.tokenizer.empty() ? path : LW_TRY(llm::locate_model(options.tokenizer, llm::ModelParts::tokenizer))));
    const Tokens prompt = LW_TRY(encode_prompt(*tokenizer, options, config.context));

    // The last new token is never fed back, so it takes no position.
    const std::uint32_t budget = token_budget(options, config.context - prompt.size() + 1);
    const auto context = std::clamp<std::uint64_t>(prompt.size() + budget - 1, prompt.size(), config.context);
    llm::Model model =
        LW_TRY(about(options.model, llm::Model::load(device, checkpoint, {static_cast<std::uint32_t>(context)})));
    LW_TRY(about(options.model, model.append(prompt)));

    Tokens ids;
    std::string continuation;
    llm::TextStream characters;
    bool written = options.json || show(options.prompt);
    Stopwatch since_first;
    double seconds = 0;
    const auto outcome = model.generate(budget, sampling_of(options), [&](std::uint32_t id) {
        if (std::ranges::contains(config.stop_tokens, id) || std::ranges::contains(tokenizer->stop_tokens(), id)) {
            return false;
        }
        if (ids.empty()) since_first = {};
        seconds = since_first.seconds();
        const std::string_view piece = tokenizer->piece(id, options.prompt.empty() && ids.empty());
        ids.push_back(id);
        continuation += piece;
        if (!options.json) written = written && show(characters.push(piece));
        return written;
    });

    // What was generated before an error is still shown.
    written =
        written && show(options.json ? text("{{\"prompt_ids\": {}, \"ids\": {}, \"text\": {}}}\n", json_array(prompt),
                                            json_array(ids), formats::json_string(continuation))
                                     : characters.finish() + "\n");
    LW_TRY(about(options.model, outcome));
    if (!written) return failure(ErrorKind::io, "cannot write to standard output");
    if (ids.size() > 1) {
        std::fprintf(stderr, "%zu tokens on %s, %.1f tokens/s\n", ids.size(), device.info().name.c_str(),
                     static_cast<double>(ids.size() - 1) / seconds);
    }
    return {};
}

}  // namespace

Command generate_command() {
    const auto options = std::make_shared<Options>();
    return {
        "generate",
        "Continue a prompt with a language model",
        {
            {"MODEL", "A GGUF or llama2.c file, a Hugging Face folder, or a Hugging Face name", &options->model, true},
            {"--prompt", "The text to continue", &options->prompt},
            {"--max-tokens", "Stop after this many new tokens (default: 256, or what the context holds)",
             &options->max_tokens},
            {"--temperature", "0 always takes the likeliest token", &options->temperature},
            {"--seed", "Makes sampling repeatable (default: a random one)", &options->seed},
            {"--tokenizer", "A tokenizer to use in place of the model's own", &options->tokenizer},
            {"--device", "cuda[:N], webgpu[:N] or cpu (default: the best present)", &options->device},
            {"--json", "Print prompt_ids, ids and text as JSON", &options->json},
        },
        [options] { return generate(*options); },
    };
}

}  // namespace lanewise::cli
