#include "cli/program_cache.hpp"

#include <memory>

namespace lanewise::cli {
namespace {

struct RunSettings {
    Source source;
    std::string device;
    Arguments arguments;
};

Result<void> run(const RunSettings& settings) {
    Arguments command = settings.arguments;
    command.insert(command.begin(), LW_TRY(cached_program(settings.source)));
    if (!settings.device.empty()) setenv("LANEWISE_DEVICE", settings.device.c_str(), 1);
    return std::unexpected(replace_process(command));
}

}  // namespace

Command run_command() {
    const auto settings = std::make_shared<RunSettings>();
    const std::vector<Option> options{
        {.names = "--device",
         .help = "The program's default device: cuda[:N], webgpu[:N], cpu or check",
         .value = &settings->device},
        {.names = "ARGS", .help = "The program's arguments, after --", .value = &settings->arguments},
    };
    return {.name = "run",
            .help = "Compile a C++ file, unless it is cached, and run it",
            .options = source_options(settings->source, options),
            .run = [settings] { return run(*settings); }};
}

}  // namespace lanewise::cli
