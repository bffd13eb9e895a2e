#pragma once

#include <llvm/IR/Function.h>

#include <cstdint>

namespace lanewise::compiler::cpu {

/// Does before a group is split what cannot be done after: unrolls the loops that ask for it, so that the small arrays
/// they index become values, and folds the checks that hold for every thread of `group_size`.
/// Outer loops that hold barriers or subgroup operations stay rolled, since each copy of one costs a loop to compile.
void unroll_before_splitting(llvm::Function& entry, std::uint32_t group_size);

}  // namespace lanewise::compiler::cpu
