#pragma once
// What the compiler tells the user about a kernel.

#include "compiler/location.hpp"

#include <string>
#include <vector>

namespace lanewise::compiler {

struct Note {
    SourceLocation location;
    std::string message;
};

struct Diagnostic {
    enum class Severity : std::uint8_t { error, warning };

    Severity severity = Severity::error;
    SourceLocation location;
    std::string message;
    std::vector<Note> notes;
    std::string help;
};

/// An error at the user's line behind `instruction`, with a note for each call that leads there.
Diagnostic error_at(const llvm::Instruction& instruction, std::string message, std::string help);

/// In the form that editors read: `FILE:LINE:COLUMN: error: ...`, the notes, and then the help.
std::string to_string(const Diagnostic& diagnostic);

}  // namespace lanewise::compiler
