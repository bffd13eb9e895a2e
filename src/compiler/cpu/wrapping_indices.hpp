#pragma once

#include <llvm/IR/Function.h>

namespace lanewise::compiler::cpu {

// LLVM 21's vectoriser loads elements like `table[id % 4]` side by side if the index does not wrap, and omits the check
// for that where it already has one for a wider index.

/// Marks each such index. Needs: a thread's ids are still placeholders.
void mark_wrapping_indices(llvm::Function& thread);

/// Hides the masks of the marked indices from the optimiser. Those that a loop over rows of threads has made plain
/// counters are gone by then, and still vectorise.
void hide_wrapping_indices(llvm::Function& thread);

}  // namespace lanewise::compiler::cpu
