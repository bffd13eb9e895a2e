#pragma once

#include <llvm/IR/Function.h>

namespace lanewise::compiler::ptx {

/// Turns loads of the parts of an aligned 4, 8 or 16 bytes into one load, whatever their types and even with gaps.
/// Where a bounds check guards them, the words pass through its phis, and are taken apart afterwards.
void widen_loads(llvm::Function& kernel);

/// Turns stores of different sizes that fill an aligned 4, 8 or 16 bytes into one. LLVM merges those of one size.
void widen_stores(llvm::Function& kernel);

}  // namespace lanewise::compiler::ptx
