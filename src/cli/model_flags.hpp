#pragma once
// The flags that the commands for language models share.

#include <lanewise/llm/options.hpp>

#include "cli/command.hpp"

#include <limits>

namespace lanewise::cli {

inline constexpr std::uint64_t not_given = std::numeric_limits<std::uint64_t>::max();
inline constexpr std::string_view model_help =
    "A GGUF or llama2.c file, a Hugging Face folder, or OWNER/REPO[:TYPE] on Hugging Face";

struct ModelFlags {
    std::string name, device, cache_type = "auto";
    llm::ModelOptions options;

    /// The options point at this object.
    std::vector<Option> flags();
    /// Adds --context and --chat-template.
    std::vector<Option> flags_for_chat();
    [[nodiscard]] llm::ModelOptions model_options() const;
};

struct SamplingFlags {
    double temperature = 0.8, top_p = 1, min_p = 0, repetition_penalty = 1, frequency_penalty = 0, presence_penalty = 0;
    std::uint32_t top_k = 0;
    std::uint64_t seed = not_given;

    /// The options point at this object.
    std::vector<Option> flags();
    [[nodiscard]] Result<llm::Sampling> sampling() const;
};

/// --max-tokens, which may be `not_given`.
std::optional<std::uint32_t> token_limit(std::uint64_t flag);

}  // namespace lanewise::cli
