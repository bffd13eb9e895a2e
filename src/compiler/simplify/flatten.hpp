#pragma once

#include "compiler/simplify/simplifier.hpp"

namespace lanewise::compiler {

/// Inlining stops here, so that calls nested to blow up exponentially end in an error.
inline constexpr std::size_t max_kernel_instructions = 1'000'000;

/// Inlines every direct call, callees first, into each external function and each whose address is taken.
/// Recursion becomes a loop. A call is left only if it is indirect, if it came from an indirect call and leads to
/// more, or if its callee has no body, takes variable arguments, recurses around a convergent call, or is too large.
void flatten(llvm::Module& module, Simplifier& simplifier, std::size_t max_instructions = max_kernel_instructions);

/// Whether `function` calls itself directly.
bool calls_itself(const llvm::Function& function);

bool has_indirect_calls(const llvm::Function& function);

}  // namespace lanewise::compiler
