#pragma once
// Walks text that need not be valid UTF-8.

#include <cstddef>
#include <string>
#include <string_view>

namespace lanewise::llm {

struct Character {
    char32_t code = 0;
    std::size_t length = 1;  ///< In bytes. A byte that begins no valid character stands alone.
    bool valid = false;
};

/// Needs: `text` is not empty.
Character first_character(std::string_view text);
std::string to_utf8(char32_t code);

struct Run {
    std::string_view bytes;
    bool valid = false;
};

/// The longest start of `text` that is all valid characters, or all stray bytes. Needs: `text` is not empty.
Run first_run(std::string_view text);

/// These follow Unicode's White_Space property.
std::string_view without_leading_space(std::string_view text);
std::string_view without_trailing_space(std::string_view text);

}  // namespace lanewise::llm
