#pragma once
// Reads a line from the terminal, by libedit, or in the portable command by the system's own editing.

#include <functional>
#include <optional>
#include <string>

namespace lanewise::cli {

/// Gives the line with its newline, or nothing at Ctrl-C or the end of input.
using LineEditor = std::function<std::optional<std::string>(const char* prompt)>;

LineEditor open_line_editor();

}  // namespace lanewise::cli
