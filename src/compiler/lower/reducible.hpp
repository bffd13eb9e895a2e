#pragma once

#include <llvm/IR/Function.h>

namespace lanewise::compiler {

/// Gives each cycle one way in, where a `goto` into a loop has made several. A function with no such cycle is
/// untouched.
void make_reducible(llvm::Function& function);

}  // namespace lanewise::compiler
