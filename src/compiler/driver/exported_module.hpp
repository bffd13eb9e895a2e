#pragma once

#include "compiler/driver/command_line.hpp"

#include <llvm/IR/Module.h>

namespace lanewise::compiler {

/// The host's exported kernels as one module of PTX, or nothing if it has none. With no architecture named, it is for
/// the lowest that all of them build for.
Result<std::string> export_kernels(llvm::Module& host, const CommandLine& command);

}  // namespace lanewise::compiler
