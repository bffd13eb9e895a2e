#pragma once

#include <llvm/IR/Function.h>

namespace lanewise::compiler::ptx {

/// Replaces the module's debug information with the user's line of each instruction, as `.loc` directives for
/// profilers. Anything more would mark the PTX as a debug build, which ptxas does not optimise.
void keep_only_lines(llvm::Function& kernel);

}  // namespace lanewise::compiler::ptx
