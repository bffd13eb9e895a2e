#pragma once

#include <llvm/IR/Function.h>

#include <cstdint>

namespace lanewise::compiler::cpu {

/// Gives `entry` an entry block that holds only what a whole launch needs once: the allocas, and the loads from
/// fixed places in the argument block. Replaces the placeholders for views and the group count with such loads.
void open_prologue(llvm::Function& entry, std::uint32_t argument_bytes);

}  // namespace lanewise::compiler::cpu
