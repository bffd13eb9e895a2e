#pragma once
// The C library's printf, puts and putchar in a kernel.

#include "compiler/print/log.hpp"

#include <llvm/IR/Module.h>

#include <expected>
#include <string>

namespace lanewise::compiler {

/// Turns their calls into calls of the printf placeholder, which yield 0.
/// Needs: nothing simplified, since LLVM rewrites these functions in terms of each other.
void adopt_c_output(llvm::Module& module);

/// What a call of that placeholder prints, or why it cannot. Its format has lost its length modifiers.
std::expected<Line, std::string> read_printf(llvm::CallInst& call, llvm::StringRef format);

}  // namespace lanewise::compiler
