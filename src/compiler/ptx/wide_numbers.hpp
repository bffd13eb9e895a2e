#pragma once

#include <lanewise/result.hpp>

#include <llvm/IR/Function.h>

namespace lanewise::compiler::ptx {

/// Fails, with the user's line, if the kernel computes with a float wider than `double`.
Result<void> refuse_wide_floats(const llvm::Function& kernel);

/// Converts between floats and 128-bit integers in line, where LLVM would call a library that PTX lacks.
void inline_wide_conversions(llvm::Function& kernel);

}  // namespace lanewise::compiler::ptx
