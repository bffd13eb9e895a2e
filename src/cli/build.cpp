#include "cli/compilation.hpp"
#include "formats/atomic_file.hpp"
#include "formats/mapped_file.hpp"

#include <memory>

namespace lanewise::cli {
namespace {

namespace fs = std::filesystem;

struct BuildSettings {
    Source source;
    std::string output;
};

Result<void> build(const BuildSettings& settings) {
    const Compilation compilation = LW_TRY(Compilation::prepare(settings.source));
    LW_TRY(compilation.check_output(settings.output));
    const ScratchFolder scratch = LW_TRY(ScratchFolder::create());
    const fs::path built = LW_TRY(compilation.make_program(scratch));
    const formats::MappedFile program = LW_TRY(formats::MappedFile::open(built));
    LW_TRY(formats::write_atomically(settings.output, program.characters()));

    std::error_code error;
    fs::permissions(settings.output, fs::status(built, error).permissions(), error);
    if (error) return formats::system_failure(settings.output, "make it executable", error.value());
    return {};
}

}  // namespace

Command build_command() {
    const auto settings = std::make_shared<BuildSettings>();
    const std::vector<Option> options{
        {.names = "-o,--output", .help = "The program to write", .value = &settings->output, .required = true},
    };
    return {.name = "build",
            .help = "Compile a C++ file to a program that needs only glibc and the GPU's driver",
            .options = source_options(settings->source, options),
            .run = [settings] { return build(*settings); }};
}

}  // namespace lanewise::cli
