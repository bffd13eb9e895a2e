#pragma once

#include "compiler/kernel.hpp"
#include "compiler/ptx/entry.hpp"

namespace lanewise::compiler::ptx {

/// Whether `target` can start a launch before the one ahead of it has ended.
bool has_dependent_launch(const Target& target);

/// Replaces every placeholder with NVVM's intrinsics or with inline PTX. Needs: build_entry.
void lower_operations(llvm::Function& kernel, const Target& target, LaunchShape shape);

}  // namespace lanewise::compiler::ptx
