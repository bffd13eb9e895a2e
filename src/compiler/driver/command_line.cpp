#include "compiler/driver/command_line.hpp"

#include "message/message.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/Path.h>

namespace lanewise::compiler {

namespace {

using Role = CommandLine::Role;

bool is_one_of(llvm::StringRef word, llvm::StringRef spaced_list) {
    return llvm::is_contained(llvm::split(spaced_list, ' '), word);
}

bool takes_next_word(llvm::StringRef word) {
    return is_one_of(word,
                     "-o -x -I -D -U -L -l -B -F -T -u -z -e -MF -MT -MQ -MJ -include -include-pch -imacros -isystem "
                     "-iquote -idirafter -iprefix -iwithprefix -isysroot -ivfsoverlay -cxx-isystem --sysroot -target "
                     "-arch -resource-dir -rpath -mllvm -Xclang -Xlinker -Xassembler -Xpreprocessor --param --config "
                     "--serialize-diagnostics");
}

Result<std::vector<std::string>> expand_response_files(const std::vector<std::string>& words) {
    llvm::SmallVector<const char*> expanded;
    for (const std::string& word : words) expanded.push_back(word.c_str());
    llvm::BumpPtrAllocator storage;
    llvm::cl::ExpansionContext context(storage, llvm::cl::TokenizeGNUCommandLine);
    if (llvm::Error error = context.expandResponseFiles(expanded)) {
        return failure(ErrorKind::io, "{}", llvm::toString(std::move(error)));
    }
    return std::vector<std::string>(expanded.begin(), expanded.end());
}

Result<void> read_own_flag(llvm::StringRef word, CommandLine& command) {
    const auto [name, value] = word.split('=');
    if (name == "--lanewise-targets") {
        command.targets = value;
    } else if (name == "--lanewise-arch" && !value.empty()) {
        command.architecture = value;
    } else if (name == "--lanewise-emit" && is_one_of(value, "ir ptx wgsl")) {
        command.stage = value == "ir" ? Stage::ir : value == "ptx" ? Stage::ptx : Stage::wgsl;
    } else if (name == "--lanewise-emit" && value == "ptx-images") {
        command.stage = Stage::ptx_images;
    } else {
        return failure(ErrorKind::invalid_argument,
                       "'{}' is not one of --lanewise-targets=LIST, --lanewise-emit=ir|ptx|ptx-images|wgsl and "
                       "--lanewise-arch=TARGET",
                       word.str());
    }
    return {};
}

Role read_option(llvm::StringRef word, CommandLine& command) {
    if (is_one_of(word, "-E -M -MM -fsyntax-only --version --help -### --precompile")) command.generates_code = false;
    if (word.starts_with("-O")) {
        command.optimises = word != "-O0";
        command.optimises_fully = is_one_of(word, "-O3 -O4 -Ofast");
    }
    if (is_one_of(word, "-g0 -ggdb0")) {
        command.has_debug_info = false;
    } else if (is_one_of(word, "-g -g1 -g2 -g3 -glldb -gmlt -gline-tables-only -gdwarf") || word.starts_with("-ggdb") ||
               word.starts_with("-gdwarf-")) {
        command.has_debug_info = true;
    }
    if (word.starts_with("-M") || word.starts_with("-Wp,-M")) return Role::dependency;
    const bool chooses_output = word.starts_with("-o") || word.starts_with("-x") || is_one_of(word, "-c -S -emit-llvm");
    return chooses_output ? Role::result : Role::option;
}

bool is_source(llvm::StringRef path, llvm::StringRef language) {
    if (language != "none") return language == "c++";
    return is_one_of(llvm::sys::path::extension(path), ".cpp .cc .cxx .c++ .C");
}

bool has_argument(const CommandLine& command, llvm::StringRef prefix) {
    return llvm::any_of(command.arguments, [&](const auto& argument) { return argument.text.starts_with(prefix); });
}

/// Clang names a dependency file and its rule after the output, which for the first command is a temporary file.
void name_dependency_file(const CommandLine& command, const std::string& source, std::vector<std::string>& words) {
    if (!has_argument(command, "-MD") && !has_argument(command, "-MMD") && !has_argument(command, "-Wp,-M")) return;
    llvm::SmallString<256> path(command.output.empty() ? llvm::sys::path::stem(source).str() + ".o" : command.output);
    if (!has_argument(command, "-MT") && !has_argument(command, "-MQ"))
        words.insert(words.end(), {"-MQ", path.c_str()});
    llvm::sys::path::replace_extension(path, "d");
    if (!has_argument(command, "-MF") && !has_argument(command, "-Wp,-M"))
        words.insert(words.end(), {"-MF", path.c_str()});
}

}  // namespace

std::vector<std::string> CommandLine::sources() const {
    std::vector<std::string> paths;
    for (const Argument& argument : arguments) {
        if (argument.role == Role::source) paths.push_back(argument.text);
    }
    return paths;
}

std::vector<std::string> CommandLine::unchanged() const {
    std::vector<std::string> words;
    words.reserve(arguments.size());
    for (const Argument& argument : arguments) words.push_back(argument.text);
    return words;
}

std::vector<std::string> CommandLine::parse_command(const std::string& source, const std::string& bitcode) const {
    std::vector<std::string> words;
    for (const Argument& argument : arguments) {
        if (argument.role == Role::option || argument.role == Role::dependency) words.push_back(argument.text);
    }
    name_dependency_file(*this, source, words);
    if (!has_debug_info) words.insert(words.end(), {"-gline-tables-only", "-gcolumn-info"});
    if (stage == Stage::wgsl) words.emplace_back("-fno-discard-value-names");
    // Microsoft's std::find, std::reverse and many more would call functions that are in no header.
    if (!has_argument(*this, "-D_USE_STD_VECTOR_ALGORITHMS")) words.emplace_back("-D_USE_STD_VECTOR_ALGORITHMS=0");
    // That check reads the bytes before a called function, which no device has.
    words.emplace_back("-fno-sanitize=function");
    words.insert(words.end(), {"-Qunused-arguments", "-O2", "-Xclang", "-disable-llvm-passes", "-fno-math-errno",
                               "-fno-lto", "-emit-llvm", "-c", "-o", bitcode, "-x", "c++", source});
    return words;
}

std::vector<std::string> CommandLine::finish_command(const std::vector<std::string>& bitcodes) const {
    std::vector<std::string> words;
    auto bitcode = bitcodes.begin();
    for (const Argument& argument : arguments) {
        if (argument.role == Role::source) {
            words.insert(words.end(), {"-x", "ir", *bitcode++, "-x", "none"});
        } else if (argument.role != Role::dependency) {
            words.push_back(argument.text);
        }
    }
    // An unroll pragma that cannot be met in the host's copy of a kernel's function is no fault of the user's.
    words.insert(words.end(), {"-Qunused-arguments", "-Wno-unused-command-line-argument", "-Wno-pass-failed",
                               "-fno-math-errno", optimises_fully ? "-O3" : "-O2"});
    return words;
}

Result<CommandLine> read_command_line(const std::vector<std::string>& words) {
    const std::vector<std::string> expanded = LW_TRY(expand_response_files(words));
    CommandLine command;
    std::string language = "none";
    for (std::size_t index = 0; index < expanded.size(); ++index) {
        const llvm::StringRef word = expanded[index];
        if (word.starts_with("--lanewise-")) {
            LW_TRY(read_own_flag(word, command));
        } else if (!word.starts_with("-") || word == "-") {
            command.arguments.push_back({word.str(), is_source(word, language) ? Role::source : Role::result});
        } else {
            const Role role = read_option(word, command);
            command.arguments.push_back({word.str(), role});
            llvm::StringRef value = word.drop_front(2);
            if (takes_next_word(word)) {
                if (++index == expanded.size())
                    return failure(ErrorKind::invalid_argument, "'{}' needs a value", word.str());
                value = expanded[index];
                command.arguments.push_back({value.str(), role});
            }
            if (word.starts_with("-o")) command.output = value;
            if (word.starts_with("-x")) language = value;
        }
    }
    return command;
}

}  // namespace lanewise::compiler
