#pragma once

#include <llvm/IR/Function.h>

namespace lanewise::compiler {

/// Turns a function's calls to itself into a loop over a bounded stack, so that it can be inlined.
/// The stack holds about 16 KiB of frames: at least 64, and at most 1,024. On WGSL it holds 2 KiB: 64 to 256.
/// A call beyond that is a fault, through `lanewise_require`, and yields zero.
/// Needs: no invokes, and no way back to the function through another; best after SROA.
/// Guarantees: no direct call to itself, and no change where there was none.
void lower_recursion(llvm::Function& function);

/// Frees the part of each stack that WGSL never reaches. Needs: the target queries folded for WGSL.
void shorten_stacks_for_wgsl(llvm::Function& entry);

}  // namespace lanewise::compiler
