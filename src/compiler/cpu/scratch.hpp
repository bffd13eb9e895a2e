#pragma once

#include <llvm/IR/Function.h>

#include <cstdint>

namespace lanewise::compiler::cpu {

/// Makes plain accesses of the atomic ones to shared arrays, since one processor thread runs the whole group.
void simplify_shared_atomics(llvm::Function& function);

/// Moves the shared arrays to the scratch memory at `start`, and the largest allocas until the rest suit any thread's
/// stack. Returns the bytes used, which dynamic shared memory follows.
std::uint64_t place_in_scratch(llvm::Function& function, llvm::Value& start);

}  // namespace lanewise::compiler::cpu
