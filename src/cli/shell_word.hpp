#pragma once

#include <algorithm>
#include <cctype>
#include <string>

namespace lanewise::cli {

/// `word` as it must be typed in a shell, for a command that the user is told to run.
inline std::string shell_word(const std::string& word) {
    const auto is_plain = [](unsigned char byte) {
        return std::isalnum(byte) != 0 || std::string_view("+,-./:@_").contains(static_cast<char>(byte));
    };
    if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
    std::string quoted = "'";
    for (const char character : word) quoted += character == '\'' ? std::string("'\\''") : std::string(1, character);
    return quoted + "'";
}

}  // namespace lanewise::cli
