#pragma once
// What memory a kernel's instructions touch.

#include <llvm/IR/Instruction.h>

namespace lanewise::compiler::cpu {

using Objects = llvm::SmallVector<const llvm::Value*, 2>;

/// The objects behind the pointers that `instruction` takes, as far as they can be traced.
Objects objects_accessed_by(const llvm::Instruction& instruction);

/// Whether `object` is a buffer's first element, as open_prologue loads it. Two views may overlap.
bool is_view(const llvm::Value* object);

/// Whether `object` is an alloca, a global, the argument block or a view, as opposed to a pointer kept in memory.
bool is_known_object(const llvm::Value* object);

bool is_shared_array(const llvm::Value* object);

}  // namespace lanewise::compiler::cpu
