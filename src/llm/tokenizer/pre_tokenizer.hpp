#pragma once
// The steps that cut text into words, which no token may span, and respell them as the vocabulary does.

#include <lanewise/result.hpp>

#include "llm/tokenizer/regex.hpp"

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <variant>

namespace lanewise::llm {

inline constexpr std::string_view gpt2_pattern =
    R"('s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+)";

/// What becomes of a match.
enum class Delimiter : std::uint8_t { isolated, removed, merged_with_previous, merged_with_next, contiguous };

/// A run of bytes that are not UTF-8 becomes a word of its own.
struct Split {
    Regex pattern;
    Delimiter delimiter = Delimiter::isolated;
    bool inverted = false;  ///< The text between matches is the delimiter.
};

/// Puts a space before a word that does not begin with a space or with the space marker.
struct EnsureSpace {
    bool first_word_only = false;
    bool marker_counts = false;
};

/// Spells spaces as the space marker.
struct MarkSpaces {};

/// Spells each byte in GPT-2's alphabet.
struct SpellBytes {};

using PreTokenizer = std::variant<Split, EnsureSpace, MarkSpaces, SpellBytes>;
using WordSink = std::function<void(std::string_view word)>;

/// Gives `sink` each word in order, and never an empty one. `starts_text` is whether nothing came before `text`.
Result<void> for_each_word(std::span<const PreTokenizer> steps, std::string_view text, bool starts_text,
                           const WordSink& sink);

}  // namespace lanewise::llm
