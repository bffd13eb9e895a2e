#pragma once

#include <lanewise/result.hpp>

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/IR/LLVMContext.h>

#include <optional>
#include <string>

namespace lanewise::compiler {

/// Runs `work`, and returns what LLVM said if it reported an error or crashed, either of which would end the process.
/// After that, whatever `work` was changing may be broken, and must be leaked.
std::optional<std::string> catch_llvm_errors(llvm::LLVMContext& context, llvm::function_ref<void()> work);

}  // namespace lanewise::compiler
