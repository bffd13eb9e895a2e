#pragma once

#include <llvm/IR/Module.h>

#include <memory>

namespace lanewise::compiler {

/// A new module with copies of `roots`, under the same names, and of all that they call or refer to.
/// Guarantees: no aliases; every other definition is internal; a variable has a value only if it is constant.
std::unique_ptr<llvm::Module> clone_reachable(llvm::ArrayRef<const llvm::Function*> roots);

}  // namespace lanewise::compiler
