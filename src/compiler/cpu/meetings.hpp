#pragma once
// Where a team's members meet, beyond the operations that make them.

#include "compiler/cpu/uniformity.hpp"

namespace lanewise::compiler::cpu {

/// Makes meetings of the entry block and of the return.
void meet_at_both_ends(Team& team);

/// Adds meetings, only where all members provably pass together, that make for better loops over the members:
/// at uniform branches that lead to meetings, so that those loops have one way out; where paths from several meetings
/// join, so that code is not copied; and inside uniform loops over shared memory, so that the members' loop is
/// the inner one, which vectorises.
/// Guarantees: each successor of a meeting has no other predecessor, and no phi.
void add_optional_meetings(Team& team, Uniformity& uniformity);

}  // namespace lanewise::compiler::cpu
