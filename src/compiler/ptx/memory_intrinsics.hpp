#pragma once

#include <llvm/IR/Function.h>

namespace lanewise::compiler::ptx {

/// Replaces memcpy, memmove and memset with loads and stores as wide as their alignment allows.
/// LLVM's back end would go byte by byte, and would keep in local memory a value that is only ever copied.
void expand_memory_intrinsics(llvm::Function& kernel);

}  // namespace lanewise::compiler::ptx
