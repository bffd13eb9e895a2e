#pragma once
// The terminal of a conversation: line editing and history, Ctrl-C, and text that cannot steer it.

#include "cli/chat/line_editor.hpp"

#include <optional>
#include <string>
#include <string_view>

namespace lanewise::cli {

/// Catches Ctrl-C for as long as it lives. There may be one at a time.
class Console {
public:
    Console();
    ~Console();
    Console(const Console&) = delete;
    Console& operator=(const Console&) = delete;

    /// Whether a person types the input.
    [[nodiscard]] bool is_interactive() const { return editor_ != nullptr; }

    /// A line that ends in a backslash goes on in the next. Ctrl-C gives an empty message; the end of input, none.
    [[nodiscard]] std::optional<std::string> read_message();
    /// Whether Ctrl-C has been pressed since the last call.
    [[nodiscard]] static bool take_interrupt();

    /// To standard output. A terminal gets no control character but for newlines and tabs.
    static void show(std::string_view words);
    /// To standard error, faintly.
    static void show_aside(std::string_view words);

private:
    std::optional<std::string> read_line(bool continues);

    LineEditor editor_;
};

}  // namespace lanewise::cli
