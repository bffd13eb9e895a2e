#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>

namespace lanewise::compiler::ptx {

/// Asks for `loop` to be unrolled completely if its counter indexes a thread's own array, which can then stay in
/// registers. LLVM's usual limit is meant for machines where the stack is cheap. A loop with a pragma is left alone.
void unroll_if_it_frees_an_array(llvm::Loop& loop, llvm::ScalarEvolution& evolution);

}  // namespace lanewise::compiler::ptx
