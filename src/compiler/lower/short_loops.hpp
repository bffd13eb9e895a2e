#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>

namespace lanewise::compiler {

/// Asks for a loop of constant length to be unrolled completely, well beyond LLVM's limit for processors, and further
/// still if its counter indexes a thread's own array, which can then stay in registers. A pragma takes precedence.
void unroll_if_short(llvm::Loop& loop, llvm::ScalarEvolution& evolution);

}  // namespace lanewise::compiler
