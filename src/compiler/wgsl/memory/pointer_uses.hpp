#pragma once
// Leaves resolve_pointers with few uses of a pointer to know about.

#include <llvm/IR/Function.h>

namespace lanewise::compiler::wgsl {

/// Drops lifetime markers and other hints about memory, and gives the C library's results by value.
/// Guarantees: of the calls that WebGPU can make, only memcpy, memmove, memset and `lanewise_view` take a pointer.
void lower_pointer_calls(llvm::Function& entry);

/// Makes an i64 of each pointer that is in memory, a vector or an aggregate, and instructions of the constant
/// expressions that name a global.
void encode_held_pointers(llvm::Function& entry);

}  // namespace lanewise::compiler::wgsl
