#pragma once
// A thread's number, seen as the start of its row plus its place in that row.

#include <llvm/IR/Instruction.h>

#include <cstdint>

namespace lanewise::compiler::cpu {

/// The power of two by which `user` takes the remainder of its first operand, or 0.
std::uint64_t row_width_of(const llvm::User& user);

/// Given that `index` is `start + place`, with `start` a multiple of `width` and `place` below that power of two,
/// points each use that depends on one part alone at that part. Then a quotient is seen to be the same for a whole
/// row, and a remainder to be consecutive.
void use_parts_of_index(llvm::Value& index, llvm::Value& start, llvm::Value& place, std::uint64_t width);

}  // namespace lanewise::compiler::cpu
