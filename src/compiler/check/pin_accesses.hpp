#pragma once

#include <llvm/IR/Function.h>

namespace lanewise::compiler::check {

/// Keeps later passes from merging, dropping or speculating any access to memory that threads share, and gives a line
/// back to each access that an earlier pass made out of two.
/// Needs: the checks and the shared arrays are still placeholders. Until then LLVM cannot prove a load safe, and sees
/// another address in each subscript of a Slice.
void pin_accesses(llvm::Function& entry);

/// False for an instruction that LLVM has made out of several on different lines.
bool has_line(const llvm::Instruction& instruction);

/// Whether `access` is a piece of the copy of a struct, and may hold nothing but padding.
bool may_be_padding(const llvm::Instruction& access);

}  // namespace lanewise::compiler::check
