#include "llm/tokenizer/split_rules.hpp"

#include "llm/tokenizer/pre_tokenizer.hpp"

#include <algorithm>

namespace lanewise::llm {
namespace {

// The patterns are those that each family publishes in its tokenizer.json.
constexpr std::string_view llama3_pattern = R"((?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}|)"
                                            R"( ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+)";
constexpr std::string_view qwen2_pattern = R"((?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}|)"
                                           R"( ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+)";
constexpr std::string_view tekken_pattern =
    R"([^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]*[\p{Ll}\p{Lm}\p{Lo}\p{M}]+|)"
    R"([^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]+[\p{Ll}\p{Lm}\p{Lo}\p{M}]*|)"
    R"(\p{N}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+)";
constexpr std::string_view gpt4o_pattern =
    R"([^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]*[\p{Ll}\p{Lm}\p{Lo}\p{M}]+(?i:'s|'t|'re|'ve|'m|'ll|'d)?|)"
    R"([^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]+[\p{Ll}\p{Lm}\p{Lo}\p{M}]*(?i:'s|'t|'re|'ve|'m|'ll|'d)?|)"
    R"(\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+)";

constexpr SplitRule unnamed{{R"([\p{P}$+<=>^~|]+)", gpt2_pattern, R"(\p{N}+)", "[0-9]{3}"}};
constexpr SplitRule falcon{{R"([\p{P}$+<=>^~|`]+)", gpt2_pattern, "[0-9]{3}"}};
constexpr SplitRule gpt2{{gpt2_pattern}};
constexpr SplitRule single_digits{{R"(\p{N})", gpt2_pattern}};
constexpr SplitRule gpt4{{llama3_pattern}};
constexpr SplitRule llama3{.patterns = {llama3_pattern}, .keeps_whole_words = true, .adds_start_token = true};
constexpr SplitRule gpt4o{{gpt4o_pattern}};
constexpr SplitRule neox{.patterns = {gpt2_pattern}, .composes = true};
constexpr SplitRule qwen2{.patterns = {qwen2_pattern}, .composes = true};
constexpr SplitRule stablelm2{{qwen2_pattern}};
constexpr SplitRule tekken{.patterns = {tekken_pattern}, .keeps_whole_words = true, .adds_start_token = true};

struct NamedRule {
    std::string_view name;
    const SplitRule* rule;
};

/// A rule's usual name comes before its others.
constexpr auto rules = std::to_array<NamedRule>({
    {"default", &unnamed},
    {"falcon", &falcon},
    {"gpt-2", &gpt2},
    {"jais", &gpt2},
    {"phi-2", &gpt2},
    {"dbrx", &gpt4},
    {"smaug-bpe", &gpt4},
    {"gpt-4o", &gpt4o},
    {"llama-bpe", &llama3},
    {"falcon3", &llama3},
    {"llama-v3", &llama3},
    {"llama3", &llama3},
    {"olmo", &neox},
    {"mpt", &neox},
    {"qwen2", &qwen2},
    {"deepseek-r1-qwen", &qwen2},
    {"smollm", &single_digits},
    {"codeshell", &single_digits},
    {"command-r", &single_digits},
    {"exaone", &single_digits},
    {"minerva-7b", &single_digits},
    {"refact", &single_digits},
    {"starcoder", &single_digits},
    {"stablelm2", &stablelm2},
    {"tekken", &tekken},
});

}  // namespace

const SplitRule* find_split_rule(std::string_view name) {
    const auto found = std::ranges::find(rules, name, &NamedRule::name);
    return found == rules.end() ? nullptr : found->rule;
}

std::string_view name_of_split_rule(const SplitRule& rule) {
    const auto found = std::ranges::find_if(rules, [&](const NamedRule& known) {
        return known.rule->patterns == rule.patterns && known.rule->keeps_whole_words == rule.keeps_whole_words &&
               known.rule->composes == rule.composes;
    });
    return found == rules.end() ? "" : found->name;
}

std::string split_rule_names() {
    std::string names;
    for (const NamedRule& rule : rules) names.append(names.empty() ? "" : ", ").append(rule.name);
    return names;
}

}  // namespace lanewise::llm
