#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace lanewise::compiler {

/// Replaces each path that can only throw, abort or trap by a fault at that line, after which the function returns
/// zero. A convergent function carries on along its other branch instead, so that its later barriers are reached.
/// What such a path prints is kept.
/// Needs: no unwinding, locals promoted, convergent functions marked, nothing inlined.
/// Guarantees: every function returns.
void replace_throws(llvm::Module& module);

/// Records a fault, with `what` as its message.
void create_fault(llvm::IRBuilder<>& builder, llvm::StringRef what);

/// What a faulting call gives: zero, or for a pointer, `bytes` of memory where loads give zero and stores are dropped.
llvm::Value* create_zero(llvm::IRBuilder<>& builder, llvm::Type* type, std::uint64_t bytes = 0);

}  // namespace lanewise::compiler
