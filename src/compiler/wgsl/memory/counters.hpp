#pragma once

#include <llvm/IR/Function.h>

namespace lanewise::compiler::wgsl {

/// Gives 32 bits to each 64-bit phi and comparison whose values provably fit, as in a loop up to a view's `size()`.
/// The arithmetic between them is then needed only for its low word.
void narrow_counters(llvm::Function& entry);

}  // namespace lanewise::compiler::wgsl
