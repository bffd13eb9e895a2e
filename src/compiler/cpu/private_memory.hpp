#pragma once

#include "compiler/cpu/team.hpp"

namespace lanewise::compiler::cpu {

/// Gives each member its own copy of every alloca whose contents may be needed across a meeting. The array of
/// copies joins the team's common memory. The other allocas serve one member after another.
void copy_locals_for_members(Team& team);

}  // namespace lanewise::compiler::cpu
