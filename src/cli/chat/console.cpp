#include "cli/chat/console.hpp"

#include <histedit.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <clocale>
#include <csignal>
#include <cstdio>

namespace lanewise::cli {
namespace {

constexpr int remembered_lines = 1000;

std::atomic<bool> is_interrupted = false;
const char* line_prompt = "";

/// Without SA_RESTART, so that it ends a read.
void handle_interrupts(void (*handler)(int)) {
    struct sigaction action{};
    action.sa_handler = handler;
    sigaction(SIGINT, &action, nullptr);
}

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
    if (isatty(fileno(stream)) != 0) {
        shown = without_controls(words);
        if (!style.empty() && !shown.empty()) shown = std::string(style) + shown + "\033[0m";
    }
    std::fwrite(shown.data(), 1, shown.size(), stream);
    std::fflush(stream);
}

}  // namespace

struct Console::Editor {
    std::unique_ptr<History, void (*)(History*)> lines{history_init(), history_end};
    std::unique_ptr<EditLine, void (*)(EditLine*)> line{el_init("lanewise", stdin, stdout, stderr), el_end};
    HistEvent event{};
};

Console::Console() {
    handle_interrupts([](int) { is_interrupted = true; });
    if (isatty(STDIN_FILENO) == 0 || isatty(STDOUT_FILENO) == 0) return;
    // The model takes UTF-8, and in the C locale the editor would drop all but ASCII.
    if (std::setlocale(LC_CTYPE, "C.UTF-8") == nullptr) std::setlocale(LC_CTYPE, "");
    editor_ = std::make_unique<Editor>();
    history(editor_->lines.get(), &editor_->event, H_SETSIZE, remembered_lines);
    el_set(editor_->line.get(), EL_EDITOR, "emacs");
    el_set(editor_->line.get(), EL_HIST, history, editor_->lines.get());
    el_set(editor_->line.get(), EL_PROMPT, +[](EditLine*) { return line_prompt; });
}

Console::~Console() { handle_interrupts(SIG_DFL); }

bool Console::take_interrupt() { return is_interrupted.exchange(false); }

std::optional<std::string> Console::read_line(bool continues) {
    std::string line;
    if (editor_) {
        line_prompt = continues ? ". " : "> ";
        el_resize(editor_->line.get());
        int count = 0;
        const char* typed = el_gets(editor_->line.get(), &count);
        if (typed == nullptr) {
            show("\n");
            return std::nullopt;
        }
        line = typed;
        if (line != "\n") history(editor_->lines.get(), &editor_->event, H_ENTER, typed);
    } else {
        for (int byte = 0; !line.ends_with('\n') && (byte = std::getchar()) != EOF;) line += static_cast<char>(byte);
        if (line.empty()) return std::nullopt;
    }
    while (line.ends_with('\n') || line.ends_with('\r')) line.pop_back();
    return line;
}

std::optional<std::string> Console::read_message() {
    is_interrupted = false;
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
