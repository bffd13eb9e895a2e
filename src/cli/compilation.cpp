#include "cli/compilation.hpp"

#include "cli/link_line.hpp"
#include "cli/shell_word.hpp"
#include "formats/mapped_file.hpp"
#include "message/message.hpp"
#include "toolchain.hpp"

namespace lanewise::cli {
namespace {

namespace fs = std::filesystem;

/// Clang reads a leading '-' as a flag and a leading '@' as a file of flags.
std::string as_operand(const std::string& path) {
    return path.starts_with('-') || path.starts_with('@') ? "./" + path : path;
}

Result<void> add_flags(Arguments& command, std::string_view flag, const std::vector<std::string>& values) {
    for (const std::string& value : values) {
        if (value.empty()) return failure(ErrorKind::invalid_argument, "{} needs a value that is not empty", flag);
        command.push_back(text("{}{}", flag, value));
    }
    return {};
}

/// The files after the colon of a Makefile rule, as `clang++ -M` writes it.
std::vector<std::string> prerequisites(std::string_view rule) {
    std::vector<std::string> files(1);
    for (rule.remove_prefix(rule.find(':') + 1); !rule.empty(); rule.remove_prefix(1)) {
        const bool escaped = rule.starts_with("\\ ") || rule.starts_with("\\#") || rule.starts_with("$$");
        if (escaped || rule.starts_with("\\\n")) rule.remove_prefix(1);
        if (escaped || (rule.front() != ' ' && rule.front() != '\n')) {
            files.back() += rule.front();
        } else {
            files.emplace_back();
        }
    }
    std::erase(files, "");
    return files;
}

Result<std::string> run_step(const Arguments& command, const std::string& file, std::string_view step) {
    FinishedProcess finished = LW_TRY(run_process(command, Capture::output));
    if (finished.status != 0) return failure(ErrorKind::bad_data, "{}: does not {}", file, step);
    return std::move(finished.output);
}

Arguments operator+(Arguments first, const Arguments& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

/// Defines `name` as a string, whatever bytes that holds.
std::string string_macro(std::string_view name, std::string_view value) {
    std::string escaped;
    for (const unsigned char byte : value) escaped += text("\\{:03o}", byte);
    return text("-D{}=\"{}\"", name, escaped);
}

}  // namespace

Result<std::string> find_compiler() {
    const fs::path prefix = installation::prefix();
    const fs::path compiler = prefix / "bin/lanewise-cc";
    std::error_code error;
    for (const fs::path& needed : {compiler, fs::path(toolchain::include_folder) / "lanewise"}) {
        if (fs::exists(needed, error)) continue;
        return failure(ErrorKind::not_found,
                       "this copy of Lanewise has no compiler ({} is missing), so it cannot compile C++; "
                       "install it with './dev install PREFIX' or from its conda package",
                       needed.string());
    }
    if (fs::exists(toolchain::clang, error)) return compiler.string();
    const fs::path tools = installation::tools();
    const std::string remedy = tools == prefix
                                   ? "install the lanewise package again, with its dependencies"
                                   : text("run './dev install' again, or: micromamba create --prefix {} --file {}",
                                          shell_word(tools), shell_word(prefix / "share/lanewise/environment.yml"));
    return failure(ErrorKind::not_found, "the tools that Lanewise compiles with are gone ({} is missing); {}",
                   toolchain::clang, remedy);
}

std::vector<Option> source_options(Source& source, const std::vector<Option>& others) {
    std::vector<Option> options{
        {.names = "FILE", .help = "A C++ source file", .value = &source.file, .required = true},
        {.names = "-I", .help = "A folder to search for headers; may be repeated", .value = &source.include_folders},
        {.names = "-D", .help = "A macro, as NAME or NAME=VALUE; may be repeated", .value = &source.definitions},
    };
    options.insert(options.end(), others.begin(), others.end());
    return options;
}

Result<Compilation> Compilation::prepare(const Source& source) {
    const std::string compiler = LW_TRY(find_compiler());
    LW_TRY(formats::MappedFile::open(source.file));

    Arguments flags{"-std=c++23",
                    "-O2",
                    text("-I{}", toolchain::include_folder),
                    "-idirafter",
                    toolchain::wgpu_include_folder,
                    string_macro("LANEWISE_WGPU_LIBRARY", toolchain::wgpu_library)};
    LW_TRY(add_flags(flags, "-I", source.include_folders));
    LW_TRY(add_flags(flags, "-D", source.definitions));
    flags = flags + Arguments{"-x", "c++", as_operand(source.file)};

    // Asking on every run, not remembering the last answer, also notices a new header that hides an old one.
    const std::string rule = LW_TRY(run_step(Arguments{compiler, "-M", "-MT", "x"} + flags, source.file, "compile"));
    Compilation compilation;
    compilation.file_ = source.file;
    compilation.command_ = Arguments{compiler} + flags;
    const Arguments sources = prerequisites(rule);
    const LinkLine link = link_line_for(sources);
    compilation.link_flags_ = link.flags;
    compilation.inputs_ = sources + Arguments{compiler, toolchain::clang} + link.archives;
    return compilation;
}

Result<void> Compilation::check_output(const std::string& output) const {
    if (output.empty()) return failure(ErrorKind::invalid_argument, "the output's name is empty");
    for (const std::string& input : inputs_) {
        std::error_code absent;
        if (!fs::equivalent(input, output, absent)) continue;
        return failure(ErrorKind::invalid_argument, "{}: the output would overwrite the input {}; choose another name",
                       output, input);
    }
    return {};
}

Result<void> Compilation::compile(const Arguments& flags, const fs::path& output) const {
    LW_TRY(run_step(command_ + flags + Arguments{"-c", "-o", output}, file_, "compile"));
    return {};
}

Result<fs::path> Compilation::make_program(const ScratchFolder& scratch) const {
    const fs::path object = scratch / "program.o";
    fs::path program = scratch / "program";
    LW_TRY(compile({"--lanewise-targets=default,check"}, object));
    LW_TRY(run_step(Arguments{toolchain::clang, "-o", program, object} + link_flags_, file_, "link"));
    return program;
}

}  // namespace lanewise::cli
