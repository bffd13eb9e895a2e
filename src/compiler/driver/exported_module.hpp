#pragma once

#include "compiler/driver/command_line.hpp"
#include "compiler/kernel.hpp"

#include <llvm/IR/Module.h>

namespace lanewise::compiler {

/// The host's exported kernels as one module of PTX, or nothing if it has none. With no architecture named, it is for
/// the lowest that all of them build for.
Result<std::string> export_kernels(llvm::Module& host, const CommandLine& command);

/// Each export on its own for each target that it builds for, as `Stage::ptx_images` lists a launch.
Result<std::string> list_exported_images(llvm::Module& host, llvm::ArrayRef<Target> targets);

}  // namespace lanewise::compiler
