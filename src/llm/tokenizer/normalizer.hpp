#pragma once
// The steps that rewrite text before it is split into words.

#include <lanewise/result.hpp>

#include "llm/tokenizer/marked_text.hpp"

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <variant>

namespace lanewise::llm {

/// In bytes, before and after each step. Positions in a text then fit 32 bits, in any spelling.
inline constexpr std::size_t max_text_size = std::size_t{1} << 28;
/// How many times longer all the steps may make a text. NFKC alone reaches 11.
inline constexpr std::size_t max_growth = 32;

/// NFC, NFD, NFKC or NFKD. Bytes that are not UTF-8 pass through.
struct UnicodeForm {
    bool composed = false;
    bool compatibility = false;
};

/// Leaves an empty text empty.
struct Prepend {
    std::string prefix;
};

struct Replace {
    std::string from;  ///< Not empty.
    std::string to;
};

using Normalizer = std::variant<UnicodeForm, Prepend, Replace>;

Result<void> check_text_size(std::size_t size);
Result<std::string> normalize(std::span<const Normalizer> steps, std::string_view text);
/// What trusted bytes become is trusted. No step joins trusted bytes with others.
Result<MarkedText> normalize(std::span<const Normalizer> steps, MarkedText text);

}  // namespace lanewise::llm
