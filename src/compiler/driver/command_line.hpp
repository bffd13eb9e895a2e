#pragma once
// Reads a clang++ command line, and derives from it the two commands that lanewise-cc runs.

#include <lanewise/result.hpp>

#include <string>
#include <vector>

namespace lanewise::compiler {

enum class Stage : std::uint8_t { object, ir, ptx, ptx_images, wgsl };

struct CommandLine {
    enum class Role : std::uint8_t {
        option,      ///< For both commands.
        dependency,  ///< Asks for a dependency file, which only parsing can write.
        result,      ///< Chooses the output, or names an input that holds no kernels.
        source,      ///< A C++ file.
    };
    struct Argument {
        std::string text;
        Role role;
    };

    std::vector<Argument> arguments;  ///< Without lanewise-cc's own flags.
    std::string output;
    bool generates_code = true;  ///< False for -E, -fsyntax-only, --version and the like.
    bool optimises = false;
    bool optimises_fully = false;  ///< -O3.
    bool has_debug_info = false;

    std::string targets;
    Stage stage = Stage::object;
    std::string architecture;

    [[nodiscard]] std::vector<std::string> sources() const;
    /// The command as Clang itself would take it.
    [[nodiscard]] std::vector<std::string> unchanged() const;
    /// Parses one source to unoptimised bitcode with line tables.
    [[nodiscard]] std::vector<std::string> parse_command(const std::string& source, const std::string& bitcode) const;
    /// Does the rest, with each source replaced by its bitcode.
    [[nodiscard]] std::vector<std::string> finish_command(const std::vector<std::string>& bitcodes) const;
};

/// Expands response files (`@file`).
Result<CommandLine> read_command_line(const std::vector<std::string>& words);

}  // namespace lanewise::compiler
