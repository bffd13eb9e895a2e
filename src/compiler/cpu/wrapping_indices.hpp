#pragma once

#include <llvm/IR/Function.h>

namespace lanewise::compiler::cpu {

/// Hides the mask of each index like `table[id % 4]` from the optimiser. LLVM 21's vectoriser loads such elements side
/// by side if the index does not wrap, and omits the check for that where it already has one for a wider index.
/// Needs: a thread's ids are still placeholders.
void hide_wrapping_indices(llvm::Function& thread);

}  // namespace lanewise::compiler::cpu
