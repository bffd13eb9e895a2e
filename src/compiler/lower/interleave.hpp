#pragma once

#include <llvm/IR/Instructions.h>

namespace lanewise::compiler {

/// Inlines `calls`, which follow one another in a block and run one loop-free function for different indices.
/// Indices have no order, so the loads that each call begins with all go ahead of the first call's stores.
void inline_interleaved(llvm::ArrayRef<llvm::CallInst*> calls);

}  // namespace lanewise::compiler
