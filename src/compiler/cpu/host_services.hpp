#pragma once
// The device operations that the host's processor, its C library or the runtime performs.

#include "compiler/kernel.hpp"

namespace lanewise::compiler::cpu {

/// Replaces the clock placeholders.
void lower_clocks(llvm::Function& function);

/// Makes each call of lanewise_meet_groups a call through the kernel's detail::CpuGrid.
void lower_grid_barriers(Kernel& kernel);

}  // namespace lanewise::compiler::cpu
