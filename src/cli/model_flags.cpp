#include "cli/model_flags.hpp"

#include "message/message.hpp"

#include <algorithm>

namespace lanewise::cli {

std::vector<Option> ModelFlags::flags() {
    return {
        {"MODEL", std::string(model_help), &name, true},
        {"--tokenizer", "A tokenizer to use in place of the model's own", &options.tokenizer},
        {"--device", "cuda[:N], webgpu[:N] or cpu (default: the best present)", &device},
        {"--cache-type",
         "Of the key and value cache; q8 takes about half the memory of f16",
         &cache_type,
         false,
         {"auto", "f32", "f16", "q8"}},
    };
}

std::vector<Option> ModelFlags::flags_for_chat() {
    std::vector<Option> all = flags();
    all.push_back({"--context", "Tokens in one conversation (default: as many as fit, up to 8192)", &options.context});
    all.push_back(
        {"--chat-template", "A Jinja file to use in place of the model's own template", &options.chat_template});
    return all;
}

llm::ModelOptions ModelFlags::model_options() const {
    llm::ModelOptions all = options;
    if (cache_type == "f32") all.cache_type = llm::CacheType::f32;
    if (cache_type == "f16") all.cache_type = llm::CacheType::f16;
    if (cache_type == "q8") all.cache_type = llm::CacheType::q8;
    return all;
}

std::vector<Option> SamplingFlags::flags() {
    return {
        {"--temperature", "0 always takes the likeliest token", &temperature},
        {"--top-k", "Draw among this many likeliest tokens; 0 is all", &top_k},
        {"--top-p", "Draw among the fewest tokens that make up this much probability", &top_p},
        {"--min-p", "Draw among tokens at least this likely, as a share of the likeliest", &min_p},
        {"--repeat-penalty", "Above 1, discourages each of the last 64 tokens", &repetition_penalty},
        {"--frequency-penalty", "Discourages a token for each time that it has been generated", &frequency_penalty},
        {"--presence-penalty", "Discourages a token that has been generated", &presence_penalty},
        {"--seed", "Makes sampling repeatable (default: a random one)", &seed},
    };
}

Result<llm::Sampling> SamplingFlags::sampling() const {
    constexpr double largest = std::numeric_limits<float>::max();
    if (temperature > largest)
        return failure(ErrorKind::invalid_argument, "--temperature must be a finite number, 0 or more");
    const auto narrowed = [=](double value) { return static_cast<float>(std::min(value, largest)); };
    return llm::Sampling{.repetition_penalty = narrowed(repetition_penalty),
                         .frequency_penalty = narrowed(frequency_penalty),
                         .presence_penalty = narrowed(presence_penalty),
                         .temperature = narrowed(temperature),
                         .top_k = top_k,
                         .top_p = narrowed(top_p),
                         .min_p = narrowed(min_p),
                         .seed = seed == not_given ? std::nullopt : std::optional(seed)};
}

std::optional<std::uint32_t> token_limit(std::uint64_t flag) {
    if (flag == not_given) return std::nullopt;
    return static_cast<std::uint32_t>(std::min<std::uint64_t>(flag, UINT32_MAX));
}

}  // namespace lanewise::cli
