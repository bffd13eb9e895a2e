#pragma once

#include <llvm/IR/Function.h>

namespace lanewise::compiler {

/// Rewrites how some hosts compute with floats as the others do, to the same values. On WebAssembly Clang converts
/// halves with intrinsics over integers, and libc++ has doubles in functions of floats, which WebGPU would refuse.
/// Needs: unoptimised code.
void normalise_floats(llvm::Function& function);

}  // namespace lanewise::compiler
