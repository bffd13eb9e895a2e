#pragma once
// Starts other programs. No shell is involved, so each argument arrives exactly as it is given.

#include <lanewise/result.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace lanewise::cli {

/// The program, then its arguments. A program named without a slash is looked for on PATH.
using Arguments = std::vector<std::string>;

enum class Capture : std::uint8_t {
    nothing,            ///< The child writes to our standard output and standard error.
    output,             ///< Its standard error is still ours.
    output_and_errors,  ///< Interleaved in one text.
};

struct FinishedProcess {
    int status = 0;  ///< The exit status, or 128 plus the number of the signal that ended it.
    std::string output;
};

/// Waits for the program, whose standard input is empty. Only failing to start it is an error: look at `status`.
Result<FinishedProcess> run_process(const Arguments& arguments, Capture capture = Capture::nothing);

/// Runs the program on our own input and output, and returns its FinishedProcess::status. A signal that asks us to
/// end goes to it instead, and such signals stay blocked, so that the caller can finish its own work.
/// The process has no other thread.
Result<int> supervise_process(const Arguments& arguments);

/// Becomes the program. Returns only if that fails.
Error replace_process(const Arguments& arguments);

}  // namespace lanewise::cli
