#pragma once

#include <llvm/IR/Function.h>

namespace lanewise::compiler {

/// Where the host has no `half` type, as on WebAssembly, Clang converts 16-bit floats with intrinsics over integers.
/// Guarantees: they are `fpext` and `fptrunc`, as on every other host.
void use_half_type(llvm::Function& function);

}  // namespace lanewise::compiler
