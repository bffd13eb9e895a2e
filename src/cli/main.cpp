// The `lanewise` command: results on standard output, errors on standard error, 1 for bad input, 2 for bad usage.

#include "cli/command.hpp"
#include "cli/command_line.hpp"
#include "cli/system/system.hpp"

#include <cstdio>
#include <new>

namespace lanewise::cli {
namespace {

constexpr int bad_input_status = 1;

int report(const char* message) {
    std::fflush(stdout);
    std::fprintf(stderr, "lanewise: error: %s\n", message);
    return bad_input_status;
}

int dispatch(const std::vector<std::string>& arguments) {
    const std::vector<Command> commands = every_command();
    const auto [command, status] = parse_command_line(commands, arguments);
    if (command != nullptr) {
        if (const Result<void> outcome = command->run(); !outcome) return report(outcome.error().message().c_str());
    }
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) return report("cannot write to standard output");
    return status;
}

}  // namespace
}  // namespace lanewise::cli

int main(int count, char** arguments) {
    lanewise::cli::system::prepare_streams();
    try {
        return lanewise::cli::dispatch({arguments + 1, arguments + count});
    } catch (const std::bad_alloc&) {
        return lanewise::cli::report("out of memory");
    }
}
