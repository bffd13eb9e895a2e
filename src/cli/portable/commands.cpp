#include "cli/command.hpp"

namespace lanewise::cli {

std::vector<Command> every_command() {
    return {
        devices_command(),  generate_command(), chat_command(),   serve_command(), quantize_command(),
        tokenize_command(), info_command(),     render_command(), view_command(),
    };
}

}  // namespace lanewise::cli
