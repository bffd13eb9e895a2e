#pragma once

#include <llvm/IR/Function.h>
#include <llvm/IR/InstrTypes.h>

namespace lanewise::compiler {

/// The first group barrier that is control dependent on a value that provably depends on the thread's index, or null.
/// `condition`, unless null, receives the branch that decides it. Divergence that cannot be proved is not reported.
/// Needs: a flattened kernel, after SROA. Changes nothing.
const llvm::CallBase* find_divergent_barrier(llvm::Function& kernel, const llvm::Instruction** condition);

}  // namespace lanewise::compiler
