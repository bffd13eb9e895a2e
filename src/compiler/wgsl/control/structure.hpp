#pragma once

#include "compiler/wgsl/control/statement.hpp"

#include <llvm/IR/Function.h>

namespace lanewise::compiler::wgsl {

/// Guarantees: no switch, no unreachable block, and every cycle is a loop with one entry and one latch.
/// No instruction is copied.
void normalise_control_flow(llvm::Function& function);

/// Nests the function's blocks. Paths meet again at post-dominators, and a flag is set only by the branches that its
/// block is control dependent on, so it varies among threads no more than they do.
/// `barriers` are blocks for which threads are kept together even where WGSL would doubt a branch; see Region.
/// Needs: normalise_control_flow. Changes nothing.
Structure nest_blocks(llvm::Function& function, llvm::ArrayRef<const llvm::BasicBlock*> barriers);

}  // namespace lanewise::compiler::wgsl
