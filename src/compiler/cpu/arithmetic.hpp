#pragma once
// Arithmetic that a processor does differently from a GPU.

#include <llvm/IR/Function.h>

namespace lanewise::compiler::cpu {

/// Divides by one where an integer division would trap. A bad index loads zero and the kernel carries on, so even a
/// careful program can divide by zero.
void make_divisions_safe(llvm::Function& entry);

/// Rewrites conversions between half and float with integer operations, for a processor without F16C.
/// Unlike the calls that LLVM would make, these vectorise.
void expand_half_conversions(llvm::Function& entry);

}  // namespace lanewise::compiler::cpu
