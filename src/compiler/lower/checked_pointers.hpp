#pragma once

#include <llvm/IR/Function.h>

namespace lanewise::compiler {

/// Replaces each `lanewise_checked` with its element's address, and makes what is done through it conditional.
/// A pointer that escapes, so that its accesses cannot be seen, leads to zeroed memory of the thread's own instead.
/// Needs: no unreachable block. Guarantees: a bad index reaches no memory, and gives the optimiser no poison.
void lower_checked_pointers(llvm::Function& entry);

}  // namespace lanewise::compiler
