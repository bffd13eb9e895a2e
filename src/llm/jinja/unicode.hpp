#pragma once
// Characters as Python's str sees them. Text need not be valid UTF-8: a character is any byte with the continuation
// bytes after it, three at most.

#include "llm/jinja/text.hpp"

namespace lanewise::llm::jinja {

struct CodePoint {
    char32_t code = 0;  ///< U+FFFD where the bytes are not valid.
    std::size_t end = 0;
};

/// Needs: at < bytes.size().
CodePoint code_point_at(std::string_view bytes, std::size_t at);
/// Where the character before `at` begins. Needs: at > 0.
std::size_t previous_character(std::string_view bytes, std::size_t at);
std::size_t count_characters(std::string_view bytes);
/// The offset after `count` characters, or the size.
std::size_t skip_characters(std::string_view bytes, std::size_t count);
std::string encode_utf8(char32_t code);
/// Python's \xNN, \uNNNN or \UNNNNNNNN.
std::string escape_code_point(char32_t code);
std::string hexadecimal(std::uint32_t number, int digits);

bool is_space(char32_t code);
bool is_line_break(char32_t code);
bool is_printable(char32_t code);
bool is_letter(char32_t code);
bool is_decimal(char32_t code);
bool is_digit(char32_t code);
bool is_numeric(char32_t code);
bool is_alphanumeric(char32_t code);

enum class LetterCase : std::uint8_t { lower, upper, capitalized, title, swapped };
Text change_case(const Text& text, LetterCase wanted);
/// Python's islower and isupper.
bool has_only_case(std::string_view bytes, LetterCase wanted);

}  // namespace lanewise::llm::jinja
