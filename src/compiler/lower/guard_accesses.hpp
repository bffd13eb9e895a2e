#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Function.h>

namespace lanewise::compiler {

/// For each instruction that must not always run, the `i1` under which it may.
using Guards = llvm::DenseMap<llvm::Instruction*, llvm::Value*>;

/// Puts each of `guards` behind a branch; where it is skipped, its value is zero. Loads, or stores, that have one guard
/// and can be brought together share a branch, so that a back end can still merge them into one wide access.
void guard_accesses(llvm::Function& function, Guards guards);

/// Branches on `condition` just before `before`, and returns the end of the arm that is expected to run.
llvm::Instruction* insert_likely_branch(llvm::Value* condition, llvm::Instruction* before);

}  // namespace lanewise::compiler
