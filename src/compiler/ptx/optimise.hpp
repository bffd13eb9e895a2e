#pragma once

#include "compiler/ptx/read_only_views.hpp"

#include <llvm/IR/Function.h>
#include <llvm/Target/TargetMachine.h>

namespace lanewise::compiler::ptx {

/// A quick clean-up, for the passes that judge a kernel by its size or look for constant operands.
void tidy(llvm::Function& function, llvm::TargetMachine& machine);

/// LLVM's -O3 for NVPTX, with our own steps where the loops have been unrolled.
void optimise(llvm::Function& kernel, llvm::TargetMachine& machine, const ReadOnlyViews& read_only);

/// Splits vectors into 32-bit registers, but for their loads and stores. LLVM would keep two floats in one 64-bit
/// register, and where a branch replaces one half of such a register, ptxas 13.0 loses the other.
void split_vectors(llvm::Function& kernel, llvm::TargetMachine& machine);

}  // namespace lanewise::compiler::ptx
