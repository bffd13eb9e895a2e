#pragma once
// What `run`, `build` and `inspect` share: one source file, and the tools that turn it into a program.

#include "cli/command.hpp"
#include "cli/process.hpp"
#include "cli/scratch_folder.hpp"

#include <filesystem>

namespace lanewise::cli {

struct Source {
    std::string file;  ///< As the user wrote it, which is how messages name it.
    std::vector<std::string> include_folders;
    std::vector<std::string> definitions;
};

/// The path of lanewise-cc. Fails, with the remedy, if it or the tools that it needs are gone.
Result<std::string> find_compiler();

/// FILE, -I and -D, followed by `others`.
std::vector<Option> source_options(Source& source, const std::vector<Option>& others);

/// The tools' own messages go straight to standard error.
class Compilation {
public:
    /// Fails if the source cannot be read, if it does not preprocess, or if this installation has no compiler.
    static Result<Compilation> prepare(const Source& source);

    /// The compiler, its flags and the source.
    [[nodiscard]] const Arguments& command() const { return command_; }
    /// Every file that decides what the program does: the source, its headers, the compiler and the libraries.
    [[nodiscard]] const std::vector<std::string>& inputs() const { return inputs_; }

    /// Fails if writing `output` would destroy an input.
    Result<void> check_output(const std::string& output) const;
    Result<void> compile(const Arguments& flags, const std::filesystem::path& output) const;
    /// Returns the path, in `scratch`, of the program. With the core library alone, it needs only glibc and the driver.
    Result<std::filesystem::path> make_program(const ScratchFolder& scratch) const;

private:
    std::string file_;
    Arguments command_;
    Arguments link_flags_;
    std::vector<std::string> inputs_;
};

}  // namespace lanewise::cli
