#include "cli/chat/line_editor.hpp"

#include <histedit.h>

#include <clocale>
#include <cstdio>
#include <memory>
#include <string_view>

namespace lanewise::cli {
namespace {

constexpr int remembered_lines = 1000;

const char* line_prompt = "";

struct Editor {
    std::unique_ptr<History, void (*)(History*)> lines{history_init(), history_end};
    std::unique_ptr<EditLine, void (*)(EditLine*)> line{el_init("lanewise", stdin, stdout, stderr), el_end};
    HistEvent event{};
};

}  // namespace

LineEditor open_line_editor() {
    // The model takes UTF-8, and in the C locale the editor would drop all but ASCII.
    if (std::setlocale(LC_CTYPE, "C.UTF-8") == nullptr) std::setlocale(LC_CTYPE, "");
    const auto editor = std::make_shared<Editor>();
    history(editor->lines.get(), &editor->event, H_SETSIZE, remembered_lines);
    el_set(editor->line.get(), EL_EDITOR, "emacs");
    el_set(editor->line.get(), EL_HIST, history, editor->lines.get());
    el_set(editor->line.get(), EL_PROMPT, +[](EditLine*) { return line_prompt; });
    return [editor](const char* prompt) -> std::optional<std::string> {
        line_prompt = prompt;
        el_resize(editor->line.get());
        int count = 0;
        const char* typed = el_gets(editor->line.get(), &count);
        if (typed == nullptr) return std::nullopt;
        if (std::string_view(typed) != "\n") history(editor->lines.get(), &editor->event, H_ENTER, typed);
        return typed;
    };
}

}  // namespace lanewise::cli
