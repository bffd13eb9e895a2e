#pragma once

#include "compiler/diagnostic.hpp"
#include "compiler/kernel.hpp"

#include <optional>
#include <vector>

namespace lanewise::compiler {

/// Everything in a kernel that no device can do, at most one error a line.
/// Needs: a flattened entry, with its target queries folded and its shared arrays created.
std::vector<Diagnostic> verify(llvm::Function& entry);

/// The first thing in a verified kernel that belongs to another kind of processor than `target`.
std::optional<Diagnostic> find_foreign_instruction(llvm::Function& entry, const Target& target);

}  // namespace lanewise::compiler
