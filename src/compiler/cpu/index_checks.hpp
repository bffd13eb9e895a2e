#pragma once

#include <llvm/IR/Instructions.h>

namespace lanewise::compiler::cpu {

/// Takes the bounds checks that every index makes of itself out of the loop whose counter is `index`, so that it
/// vectorises without masks. A range that would fail one goes to an unoptimised copy of the function, which keeps them.
/// Needs: a detail::CpuEntry. Changes nothing where the loop has inner loops, and so cannot be vectorised.
void hoist_index_checks(llvm::PHINode& index);

}  // namespace lanewise::compiler::cpu
