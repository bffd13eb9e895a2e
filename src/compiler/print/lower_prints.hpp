#pragma once

#include "compiler/diagnostic.hpp"
#include "compiler/hidden_arguments.hpp"

#include <llvm/IR/Function.h>

#include <vector>

namespace lanewise::compiler {

/// Turns each print and printf into an append to a hidden view, the stream's log. Returns an error for each whose
/// format is not a constant or does not fit its arguments. Needs: a flattened kernel, simplified.
std::vector<Diagnostic> lower_prints(llvm::Function& entry, HiddenArguments& hidden);

}  // namespace lanewise::compiler
