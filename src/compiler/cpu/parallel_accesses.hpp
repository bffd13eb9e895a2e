#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/IR/Function.h>

namespace lanewise::compiler::cpu {

/// Puts in a new access group, which it returns, the plain accesses that a loop over threads may run in any order.
/// LLVM analyses for itself a loop that has any other. `is_reused` names the objects that serve one iteration after
/// another, and `ends_iteration` the blocks at which a thread's turn ends.
llvm::MDNode* mark_parallel_accesses(llvm::Function& function, llvm::function_ref<bool(const llvm::Value*)> is_reused,
                                     llvm::function_ref<bool(const llvm::BasicBlock*)> ends_iteration);

}  // namespace lanewise::compiler::cpu
