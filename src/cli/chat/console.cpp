#include "cli/chat/console.hpp"

#include "cli/system/system.hpp"
#include "formats/system/files.hpp"

#include <cstdio>

namespace lanewise::cli {
namespace {

using formats::system::is_terminal;

std::string without_controls(std::string_view words) {
    std::string plain;
    for (std::size_t at = 0; at < words.size(); ++at) {
        const auto byte = static_cast<unsigned char>(words[at]);
        const bool is_upper_control =
            byte == 0xC2 && at + 1 < words.size() && static_cast<unsigned char>(words[at + 1]) < 0xA0;
        if (is_upper_control) {
            ++at;
        } else if ((byte >= ' ' && byte != 0x7F) || byte == '\n' || byte == '\t') {
            plain += words[at];
        }
    }
    return plain;
}

void write_to(std::FILE* stream, std::string_view words, std::string_view style) {
    std::string shown(words);
    if (is_terminal(stream)) {
        shown = without_controls(words);
        if (!style.empty() && !shown.empty()) shown = std::string(style) + shown + "\033[0m";
    }
    std::fwrite(shown.data(), 1, shown.size(), stream);
    std::fflush(stream);
}

}  // namespace

Console::Console() {
    system::catch_interrupts(true);
    if (is_terminal(stdin) && is_terminal(stdout)) editor_ = open_line_editor();
}

Console::~Console() { system::catch_interrupts(false); }

bool Console::take_interrupt() { return system::take_interrupt(); }

std::optional<std::string> Console::read_line(bool continues) {
    std::string line;
    if (editor_) {
        const std::optional<std::string> typed = editor_(continues ? ". " : "> ");
        if (!typed) {
            show("\n");
            return std::nullopt;
        }
        line = *typed;
    } else {
        for (int byte = 0; !line.ends_with('\n') && (byte = std::getchar()) != EOF;) line += static_cast<char>(byte);
        if (line.empty()) return std::nullopt;
    }
    while (line.ends_with('\n') || line.ends_with('\r')) line.pop_back();
    return line;
}

std::optional<std::string> Console::read_message() {
    system::take_interrupt();
    std::string message;
    while (const std::optional<std::string> line = read_line(!message.empty())) {
        message += *line;
        if (!line->ends_with('\\')) return message;
        message.back() = '\n';
    }
    std::clearerr(stdin);
    if (take_interrupt()) return "";
    return message.empty() ? std::nullopt : std::optional(message);
}

void Console::show(std::string_view words) { write_to(stdout, words, ""); }
void Console::show_aside(std::string_view words) { write_to(stderr, words, "\033[2m"); }

}  // namespace lanewise::cli
