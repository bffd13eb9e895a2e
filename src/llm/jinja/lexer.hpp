#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace lanewise::llm::jinja {

enum class TokenKind : std::uint8_t {
    text,
    output_begin,
    tag_begin,
    tag_end,
    name,
    string,
    integer,
    real,
    symbol,
    end
};

struct Token {
    TokenKind kind = TokenKind::end;
    std::uint32_t line = 0;
    std::string text;  ///< A string's is unescaped, and a number's has no underscores.
};

/// Drops comments, and the white space that trim_blocks, lstrip_blocks and `-` remove. The last token is `end`.
std::vector<Token> tokenize(std::string_view source);

}  // namespace lanewise::llm::jinja
