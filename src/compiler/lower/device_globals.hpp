#pragma once

#include "compiler/diagnostic.hpp"
#include "compiler/hidden_arguments.hpp"

#include <llvm/IR/Function.h>

#include <vector>

namespace lanewise::compiler {

/// Makes each Global and Constant that the kernel uses a hidden view. Returns an error for each use whose variable
/// cannot be told. Needs: a flattened kernel.
std::vector<Diagnostic> lower_device_globals(llvm::Function& entry, HiddenArguments& hidden);

}  // namespace lanewise::compiler
