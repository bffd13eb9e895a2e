#pragma once

#include "compiler/cpu/carried_values.hpp"

namespace lanewise::compiler::cpu {

/// Replaces each region, which is all that a member can run from one meeting until the next, with a copy of it in a
/// loop over the members. `accesses` is the access group of those loops, or null if they are not to be vectorised.
/// Guarantees: the variables of `carried` are SSA values again.
void emit_member_loops(const Team& team, const Uniformity& uniformity, const std::vector<CarriedValue>& carried,
                       llvm::MDNode* accesses);

}  // namespace lanewise::compiler::cpu
