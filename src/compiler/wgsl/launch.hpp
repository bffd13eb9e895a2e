#pragma once
// Fits a kernel to the way that WebGPU launches it.

#include "compiler/lower/launch_shape.hpp"
#include "compiler/wgsl/words.hpp"

namespace lanewise::compiler::wgsl {

/// A wider subgroup of the adapter's is used as several. A group that uses subgroups is a multiple of this.
inline constexpr std::uint32_t most_lanes = 32;

/// Refuses what only NVIDIA's GPUs have, and drops the hints for dependent launch.
Result<void> remove_foreign_operations(llvm::Function& entry);

/// Tells LLVM that WebGPU computes in 32 bits, that the arguments never change, and that a view has fewer than 2^32
/// elements, which halves each bounds check.
void retarget(Kernel& kernel);

/// Replaces `kernel.entry` with what one invocation runs: nothing in the spare groups of a folded grid, and else the
/// old entry for each of its indices.
/// Guarantees: no `lanewise_global_id` or `lanewise_group_count` is left, and the other numbers carry their ranges.
LaunchShape build_entry(Kernel& kernel);

/// Reads each argument at a fixed place once, at the start.
/// Needs: lower_memory.
void hoist_arguments(llvm::Function& entry, const std::vector<Root>& roots);

}  // namespace lanewise::compiler::wgsl
