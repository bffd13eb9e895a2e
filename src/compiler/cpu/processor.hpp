#pragma once
// What each level of processor can run.

#include "compiler/kernel.hpp"

namespace lanewise::compiler::cpu {

/// Refuses, with the user's line, what would crash LLVM's code generator or the processor: inline PTX, shared-memory
/// addresses, and intrinsics of a higher level.
Result<void> check_instructions(llvm::Function& entry, const Target& target);

/// Has `function` compiled for the level of `target`, whatever the flags of the host file are.
void select_processor(llvm::Function& function, const Target& target);

/// Whether that level converts between half and float in hardware.
bool converts_halves(const llvm::Module& module, const Target& target);

}  // namespace lanewise::compiler::cpu
