#pragma once

#include <llvm/IR/Module.h>

namespace lanewise::compiler {

/// Marks as convergent each function that may reach an operation which threads perform together: a barrier,
/// a shuffle, or inline PTX with side effects.
void mark_convergent_functions(llvm::Module& module);

}  // namespace lanewise::compiler
