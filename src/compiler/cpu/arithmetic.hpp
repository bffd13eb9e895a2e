#pragma once
// Arithmetic that a processor does differently from a GPU.

#include <llvm/IR/Function.h>

namespace lanewise::compiler::cpu {

/// Rewrites conversions between half and float with integer operations, for a processor without F16C.
/// Unlike the calls that LLVM would make, these vectorise.
void expand_half_conversions(llvm::Function& entry);

}  // namespace lanewise::compiler::cpu
