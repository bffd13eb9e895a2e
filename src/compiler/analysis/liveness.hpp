#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Instruction.h>

namespace lanewise::compiler {

/// The blocks at whose start `value` is still needed. A phi needs its operand at the end of the block that gives it.
llvm::SetVector<llvm::BasicBlock*> blocks_needing(llvm::Instruction& value);

/// The block in which `use` needs its value.
llvm::BasicBlock* block_of(const llvm::Use& use);

}  // namespace lanewise::compiler
