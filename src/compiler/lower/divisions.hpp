#pragma once

#include <llvm/IR/Function.h>

namespace lanewise::compiler {

/// Divides by one where an integer division would be undefined. A bad index loads zero and the kernel carries on, so
/// even a careful program can divide by zero. A processor would trap, and LLVM would delete the bounds check.
void make_divisions_safe(llvm::Function& entry);

}  // namespace lanewise::compiler
