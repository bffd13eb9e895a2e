#include "compiler/diagnostic.hpp"

#include "message/message.hpp"

namespace lanewise::compiler {

Diagnostic error_at(const llvm::Instruction& instruction, std::string message, std::string help) {
    Diagnostic diagnostic{
        .location = user_location(instruction), .message = std::move(message), .help = std::move(help)};
    const std::vector<Frame> chain = call_chain(instruction);
    for (std::size_t caller = 1; caller < chain.size(); ++caller) {
        const std::string& callee = chain[caller - 1].function;
        const bool named = !callee.empty() && !callee.starts_with("operator()");
        diagnostic.notes.push_back(
            {chain[caller].location, named ? text("in '{}', called from here", callee) : "called from here"});
    }
    return diagnostic;
}

std::string to_string(const Diagnostic& diagnostic) {
    const char* severity = diagnostic.severity == Diagnostic::Severity::error ? "error" : "warning";
    std::string lines = text("{}: {}: {}\n", to_string(diagnostic.location), severity, diagnostic.message);
    for (const Note& note : diagnostic.notes) lines += text("{}: note: {}\n", to_string(note.location), note.message);
    if (!diagnostic.help.empty()) lines += text("help: {}\n", diagnostic.help);
    return lines;
}

}  // namespace lanewise::compiler
