#pragma once
// A subcommand, described as data, so that only the argument parser's own file pays for compiling CLI11.

#include <lanewise/result.hpp>

#include <cstdint>
#include <functional>
#include <string>
#include <variant>
#include <vector>

namespace lanewise::cli {

struct Option {
    std::string names;  ///< "-o,--output" for an option, "MODEL" for a positional argument.
    std::string help;
    /// Where the value goes; what is there beforehand is the default. A `bool` is a flag.
    std::variant<bool*, std::string*, std::uint32_t*, std::uint64_t*, double*, std::vector<std::string>*> value;
    bool required = false;
    std::vector<std::string> choices;  ///< Any other value is bad usage. Empty allows all.
};

struct Command {
    std::string name;  ///< "generate", or "bench llm" for a nested one.
    std::string help;
    std::vector<Option> options;
    /// Owns what `options` point at. An error is printed, and the exit status is 1.
    std::function<Result<void>()> run;
    std::string footer;  ///< Ends its help, with its lines as they are.
};

/// Those that this program has.
std::vector<Command> every_command();

Command bench_algo_command();
Command bench_launch_command();
Command bench_llm_command();
Command bench_perplexity_command();
Command bench_render_command();
Command bench_scene_command();
Command bench_train_command();
Command bench_vecadd_command();
Command bench_views_command();
Command bench_wgsl_command();
Command build_command();
Command chat_command();
Command devices_command();
Command doctor_command();
Command generate_command();
Command info_command();
Command inspect_command();
Command new_command();
Command profile_command();
Command quantize_command();
Command render_command();
Command run_command();
Command serve_command();
Command tokenize_command();
Command view_command();

}  // namespace lanewise::cli
