#pragma once

#include <llvm/IR/Function.h>

namespace lanewise::compiler::ptx {

/// Writes each read-modify-write that has a named scope as inline PTX, since LLVM's back end would drop its scope and
/// its order, and gives each such load, store and fence the scope that the back end knows.
/// Needs: lower_atomics. Run after optimising, when address spaces are known.
void spell_scoped_atomics(llvm::Function& kernel);

}  // namespace lanewise::compiler::ptx
