#pragma once
// What memory a kernel's instructions touch, and which of them cannot conflict with another thread's.

#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/Function.h>

namespace lanewise::compiler::cpu {

/// The objects behind the pointers that `instruction` takes, as far as they can be traced.
llvm::SmallVector<const llvm::Value*> objects_accessed_by(const llvm::Instruction& instruction);

/// Whether `object` is an alloca, a global, the argument block or a view, as opposed to a pointer kept in memory.
bool is_known_object(const llvm::Value& object);

/// Puts in a new access group, which it returns, each plain access that a loop over threads may run in any order:
/// all but those that may touch memory that the loop's iterations reuse. That is any alloca not in `exempt`, and the
/// shared arrays if `shared_is_reused`.
llvm::MDNode* mark_parallel_accesses(llvm::Function& function, const llvm::DenseSet<const llvm::Value*>& exempt,
                                     bool shared_is_reused = false);

/// Whether `object` is an array in shared memory.
bool is_shared_array(const llvm::Value* object);

}  // namespace lanewise::compiler::cpu
