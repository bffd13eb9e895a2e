#pragma once

#include <llvm/IR/Function.h>

namespace lanewise::compiler {

/// Frees loops from the checks of views that were checked before them. Such a view's accesses each carry the outcome
/// of that one `require`; a loop gets a second copy for when it held, in which they do not.
/// Needs: checks still as placeholders. Guarantees: no loop that threads must run together is copied.
void version_loops_checked_once(llvm::Function& entry);

}  // namespace lanewise::compiler
