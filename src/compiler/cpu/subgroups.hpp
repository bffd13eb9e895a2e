#pragma once

#include "compiler/cpu/groups.hpp"
#include "compiler/cpu/team.hpp"

namespace lanewise::compiler::cpu {

/// As on CUDA, so that kernels shaped for a GPU run here too.
inline constexpr std::uint32_t subgroup_size = 32;

bool uses_subgroups(llvm::Function& entry);

/// Replaces each shuffle, ballot and subgroup barrier with a meeting of the `lanes`. A lane hands in its value
/// before the meeting, which treats all 32 as one vector.
void meet_at_subgroup_operations(Team& lanes, const CollectiveSites& sites);

}  // namespace lanewise::compiler::cpu
