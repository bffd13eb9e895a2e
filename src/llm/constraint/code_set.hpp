#pragma once
// Sets of Unicode code points.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lanewise::llm::schemas {

constexpr char32_t last_code = 0x10FFFF;
constexpr char32_t first_high_surrogate = 0xD800;
constexpr char32_t first_low_surrogate = 0xDC00;
constexpr char32_t last_surrogate = 0xDFFF;

/// Both ends count. Empty where `first` is the greater.
struct CodeRange {
    char32_t first;
    char32_t last;
};

/// Ascending and apart, once `normalized`.
using CodeSet = std::vector<CodeRange>;

CodeSet normalized(CodeSet ranges);
CodeSet all_codes_but(const CodeSet& set);
bool holds(const CodeSet& set, char32_t code);

/// What \d, \D, \s, \S, \w or \W stands for in ECMA-262. Absent for another letter.
std::optional<CodeSet> shorthand_class(char32_t letter);
/// A general category such as L, Lu or Letter. Absent for another name.
std::optional<CodeSet> general_category(std::u32string_view name);

constexpr char32_t join_surrogates(char32_t high, char32_t low) {
    return 0x10000 + ((high - first_high_surrogate) << 10) + (low - first_low_surrogate);
}

std::optional<char32_t> hexadecimal_digit(char32_t code);

/// Needs: well-formed UTF-8.
std::u32string code_points(std::string_view bytes);

}  // namespace lanewise::llm::schemas
