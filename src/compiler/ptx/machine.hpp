#pragma once

#include "compiler/kernel.hpp"

#include <llvm/Target/TargetMachine.h>

namespace lanewise::compiler::ptx {

/// LLVM's back end for `target`, writing PTX of `version`, times ten.
std::unique_ptr<llvm::TargetMachine> create_machine(const Target& target, std::uint32_t version);

/// Gives a module that was built for the host the triple and layout of `machine`. Every type keeps its size and
/// offsets.
void retarget(llvm::Module& module, const llvm::TargetMachine& machine);

std::string print_ptx(llvm::Module& module, llvm::TargetMachine& machine);

/// Names the architecture and the version at the head of printed PTX, where LLVM could only come close to them.
std::string declare_target(std::string ptx, const Target& target, std::uint32_t version);

}  // namespace lanewise::compiler::ptx
