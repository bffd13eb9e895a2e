#pragma once

#include <llvm/IR/IRBuilder.h>

namespace lanewise::compiler::cpu {

/// Reads the monotonic clock of the module's operating system, in nanoseconds.
llvm::Value* read_nanoseconds(llvm::IRBuilder<>& builder);

}  // namespace lanewise::compiler::cpu
