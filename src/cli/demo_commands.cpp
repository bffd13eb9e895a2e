// All that `./dev demo` uses, so that it need not wait for the other libraries to build.

#include "cli/command.hpp"

namespace lanewise::cli {

std::vector<Command> every_command() { return {run_command(), generate_command()}; }

}  // namespace lanewise::cli
