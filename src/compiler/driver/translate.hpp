#pragma once
// What lanewise-cc does between its two runs of Clang. Diagnostics go to standard error.

#include "compiler/driver/command_line.hpp"

#include <llvm/IR/Module.h>

namespace lanewise::compiler {

/// Builds the kernels of `host` and embeds them. Guarantees: a module for Clang to optimise, with the debug
/// information and the optimisation of host code that the user asked for.
Result<void> embed_kernels(llvm::Module& host, const CommandLine& command);

/// The text of each kernel at the command's stage.
Result<std::string> list_kernels(llvm::Module& host, const CommandLine& command);

}  // namespace lanewise::compiler
