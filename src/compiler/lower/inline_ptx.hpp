#pragma once

#include <lanewise/result.hpp>

#include <llvm/IR/Module.h>

namespace lanewise::compiler {

/// Replaces each call of `lanewise_inline_ptx` with loads of its operands, inline assembly, and stores of its results.
/// Needs: nothing; run before SROA, which can then keep the operands in registers.
Result<void> lower_inline_ptx(llvm::Module& module);

}  // namespace lanewise::compiler
