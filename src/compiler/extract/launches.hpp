#pragma once

#include <lanewise/result.hpp>

#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include <string>
#include <vector>

namespace lanewise::compiler {

/// A kernel that the host module launches.
struct Launch {
    llvm::CallBase* request = nullptr;  ///< The call that stands for the kernel's KernelInfo.
    llvm::Function* entry = nullptr;
    std::uint32_t argument_bytes = 0;
    std::uint32_t argument_alignment = 0;
    std::uint32_t group_size = 0;
    std::string name;         ///< The function's name, or "lambda at file.cpp:12".
    std::string scope;        ///< For a lambda, the function that it is written in.
    std::string symbol;       ///< Unique in the module, and legal in PTX.
    SourceLocation location;  ///< A line of the user's that launches it.
};

/// Needs: a module as Clang emits it, with line tables. The launches come in the order of their lines.
Result<std::vector<Launch>> find_launches(llvm::Module& host);

}  // namespace lanewise::compiler
