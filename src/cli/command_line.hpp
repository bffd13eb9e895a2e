#pragma once

#include "cli/command.hpp"

#include <span>

namespace lanewise::cli {

struct ParsedCommandLine {
    const Command* command = nullptr;  ///< Null when help, the version or a usage error has been printed instead.
    int status = 0;                    ///< 2 after a usage error.
};

/// Picks the command that `arguments` name and fills in its options. If its last option is a positional list, what
/// follows `--` goes there unchanged.
ParsedCommandLine parse_command_line(std::span<const Command> commands, std::span<const std::string> arguments);

}  // namespace lanewise::cli
