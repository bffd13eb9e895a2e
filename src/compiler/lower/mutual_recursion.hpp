#pragma once

#include <llvm/IR/Function.h>

namespace lanewise::compiler {

/// Moves the bodies of `members` into one new function that calls only itself, so that one stack serves them all.
/// Each member is left with just a call to it. Needs: no invokes, and no variable arguments.
llvm::Function& merge_recursive_functions(llvm::ArrayRef<llvm::Function*> members);

}  // namespace lanewise::compiler
