#pragma once

#include "compiler/kernel.hpp"

#include <llvm/IR/Instructions.h>

namespace lanewise::compiler::cpu {

/// Replaces the kernel's entry, which runs one group or index, with a detail::CpuEntry that runs a range of them and
/// returns their highest fault. `parallel_accesses` is an access group for that loop, or null.
/// Returns the loop's counter.
/// Needs: `lanewise_group_id` stands for the group or index; the entry block holds nothing that depends on it.
llvm::PHINode& make_entry_point(Kernel& kernel, const Target& target, llvm::MDNode* parallel_accesses);

}  // namespace lanewise::compiler::cpu
