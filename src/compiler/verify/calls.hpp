#pragma once

#include "compiler/diagnostic.hpp"

#include <llvm/IR/InstrTypes.h>

#include <optional>

namespace lanewise::compiler {

/// An error if no back end provides what `call`, in a flattened kernel, calls.
std::optional<Diagnostic> check_call(llvm::CallBase& call);

}  // namespace lanewise::compiler
