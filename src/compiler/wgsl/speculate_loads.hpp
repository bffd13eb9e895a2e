#pragma once

#include "compiler/wgsl/words.hpp"

#include <llvm/IR/Function.h>

#include <vector>

namespace lanewise::compiler::wgsl {

/// Turns the branch around a checked load from a view into a choice between its value and zero. WebGPU makes any index
/// safe, and a driver starts the next load early only where no branch stands between the two.
/// Needs: words only. Guarantees: a load whose value waits for a loop's next turn keeps its branch, since to choose
/// would be to wait for it at once.
void speculate_checked_loads(llvm::Function& entry, const std::vector<Root>& roots);

}  // namespace lanewise::compiler::wgsl
