#pragma once
// GGUF does not store how a byte-level tokenizer splits text; it names a rule.

#include <array>
#include <string>
#include <string_view>

namespace lanewise::llm {

struct SplitRule {
    /// Each splits the words that the one before it left. The unused ones are empty.
    std::array<std::string_view, 4> patterns;
    bool keeps_whole_words = false;
    bool adds_start_token = false;  ///< Unless the file says otherwise.
    bool composes = false;          ///< The text is first put in Unicode's form NFC.
};

/// Null for an unknown name.
const SplitRule* find_split_rule(std::string_view name);
/// The usual name of the rule that acts as `rule` does, or an empty one. `adds_start_token` is not compared.
std::string_view name_of_split_rule(const SplitRule& rule);
/// Separated by commas.
std::string split_rule_names();

}  // namespace lanewise::llm
