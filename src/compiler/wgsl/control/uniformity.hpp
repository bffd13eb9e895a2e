#pragma once

#include "compiler/wgsl/control/statement.hpp"
#include "compiler/wgsl/words.hpp"

namespace lanewise::compiler::wgsl {

/// Structures the function so that WGSL's uniformity analysis accepts each of its barriers. That analysis trusts only
/// arguments and the group's number; where it would doubt a condition, the condition is marked `broadcast`.
/// WGSL has no barrier for a subgroup, so one is refused unless the whole group can be seen to reach it.
/// Needs: normalise_control_flow. Changes nothing.
Result<Structure> structure_control_flow(llvm::Function& function, const std::vector<Root>& roots);

}  // namespace lanewise::compiler::wgsl
