#pragma once

#include <llvm/IR/Function.h>

namespace lanewise::compiler {

/// Unrolls each short loop over the parts of one checked element or Vec, as in `for (float part : vectors[i])`.
/// Its accesses can then share one guard, and become one wide access. Needs: the checks are still placeholders.
void unroll_element_loops(llvm::Function& entry);

}  // namespace lanewise::compiler
