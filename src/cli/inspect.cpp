#include "cli/compilation.hpp"
#include "cli/resources.hpp"
#include "formats/atomic_file.hpp"
#include "formats/mapped_file.hpp"
#include "message/message.hpp"
#include "toolchain.hpp"

#include <cstdio>
#include <memory>

namespace lanewise::cli {
namespace {

/// Begins each kernel's module in the compiler's PTX.
constexpr std::string_view kernel_heading = "// lanewise kernel: ";

struct InspectSettings {
    Source source;
    std::string stage = "resources";
    std::string architecture;
    std::string output;
};

/// A module for an architecture such as sm_90a assembles for no other.
std::string architecture_for(std::string_view module, const std::string& requested) {
    constexpr std::string_view directive = "\n.target ";
    module.remove_prefix(std::min(module.size(), module.find(directive) + directive.size()));
    const std::string declared(module.substr(0, module.find_first_of(", \n")));
    return requested.empty() || declared.ends_with('a') ? declared : requested;
}

Result<std::string> run_tool(const Arguments& command, const std::string& file) {
    FinishedProcess finished = LW_TRY(run_process(command, Capture::output));
    if (finished.status != 0) return failure(ErrorKind::bad_data, "{}: {} failed on a kernel", file, command.front());
    return std::move(finished.output);
}

Result<std::string> disassemble(std::string_view ptx, const InspectSettings& settings, const ScratchFolder& scratch) {
    const std::string module_file = scratch / "kernel.ptx";
    const std::string binary_file = scratch / "kernel.cubin";
    std::string sass;
    while (!ptx.empty()) {
        const std::string_view module = ptx.substr(0, ptx.find(kernel_heading, 1));
        ptx.remove_prefix(module.size());
        LW_TRY(formats::write_atomically(module_file, module));
        const std::string architecture = "-arch=" + architecture_for(module, settings.architecture);
        LW_TRY(run_tool({toolchain::ptxas, architecture, "-o", binary_file, module_file}, settings.source.file));
        sass += module.substr(0, module.find('\n') + 1);
        sass += LW_TRY(run_tool({toolchain::nvdisasm, "--print-code", binary_file}, settings.source.file));
    }
    return sass;
}

std::string compiler_stage_for(const std::string& stage) {
    if (stage == "resources") return "ptx-images";
    return stage == "sass" ? "ptx" : stage;
}

Result<void> inspect(const InspectSettings& settings) {
    const Compilation compilation = LW_TRY(Compilation::prepare(settings.source));
    if (!settings.output.empty()) LW_TRY(compilation.check_output(settings.output));
    const ScratchFolder scratch = LW_TRY(ScratchFolder::create());

    Arguments flags{"--lanewise-emit=" + compiler_stage_for(settings.stage)};
    if (!settings.architecture.empty()) flags.push_back("--lanewise-arch=" + settings.architecture);
    LW_TRY(compilation.compile(flags, scratch / "listing"));
    std::string listing(LW_TRY(formats::MappedFile::open(scratch / "listing")).characters());
    if (listing.empty()) std::fprintf(stderr, "lanewise: %s launches no kernel\n", settings.source.file.c_str());
    if (settings.stage == "sass") listing = LW_TRY(disassemble(listing, settings, scratch));
    if (settings.stage == "resources") listing = LW_TRY(tabulate_resources(listing, scratch));

    if (!settings.output.empty()) return formats::write_atomically(settings.output, listing);
    std::fwrite(listing.data(), 1, listing.size(), stdout);
    return {};
}

}  // namespace

Command inspect_command() {
    const auto settings = std::make_shared<InspectSettings>();
    const std::vector<Option> options{
        {.names = "--emit",
         .help = "The stage to show, or the registers, spills and shared memory that each kernel uses",
         .value = &settings->stage,
         .choices = {"ir", "ptx", "resources", "sass", "wgsl"}},
        {.names = "--arch",
         .help = "An NVIDIA architecture such as sm_90; by default each for resources, else the lowest that a kernel "
                 "builds for",
         .value = &settings->architecture},
        {.names = "-o,--output", .help = "A file to write instead of standard output", .value = &settings->output},
    };
    return {.name = "inspect",
            .help = "Show each kernel's resources, or a stage of its compilation",
            .options = source_options(settings->source, options),
            .run = [settings] { return inspect(*settings); }};
}

}  // namespace lanewise::cli
