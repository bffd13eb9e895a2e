#include "cli/chat/line_editor.hpp"

#include "cli/system/system.hpp"

#include <cstdio>

namespace lanewise::cli {

LineEditor open_line_editor() {
    return [](const char* prompt) {
        std::fputs(prompt, stdout);
        std::fflush(stdout);
        return system::read_typed_line();
    };
}

}  // namespace lanewise::cli
