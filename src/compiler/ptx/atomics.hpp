#pragma once

#include <llvm/IR/Function.h>

namespace lanewise::compiler::ptx {

/// Gives atomics and fences the device's scope, and rewrites those that LLVM's back end mishandles: it ignores the
/// ordering of a read-modify-write, and PTX has no atomics on a thread's own memory.
/// Those with a named scope keep it and their ordering, for spell_scoped_atomics.
void lower_atomics(llvm::Function& kernel);

}  // namespace lanewise::compiler::ptx
