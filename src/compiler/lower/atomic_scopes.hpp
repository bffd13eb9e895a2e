#pragma once
// An atomic operation for which the user has named an order or a scope has a scope of ours in the IR.
// Any other has LLVM's default, which stands for the device.

#include <lanewise/detail/placeholders.hpp>

#include <llvm/IR/Module.h>

#include <optional>

namespace lanewise::compiler {

/// Gives the atomic operations and fences of each function that calls lanewise_atomic_scope that scope.
/// Needs: locals promoted, nothing inlined.
void apply_atomic_scopes(llvm::Module& module);

std::optional<detail::Scope> named_scope(const llvm::Instruction& instruction);

/// LLVM's number for `scope`.
llvm::SyncScope::ID scope_id(llvm::LLVMContext& context, detail::Scope scope);

/// For the host's processor, whose back end leaves out a fence of any scope but the default.
void drop_atomic_scopes(llvm::Function& function);

}  // namespace lanewise::compiler
