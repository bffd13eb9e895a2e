#pragma once
// Barriers and subgroup operations: who may go on, and with what.

#include "runtime/check/findings.hpp"
#include "runtime/check/ordering.hpp"

namespace lanewise::check {

/// Ends each meeting of the group, or of a subgroup, that all have reached, and makes those threads ready.
/// Returns whether there was one.
bool end_meetings(Group& group, Ordering& ordering);

/// Needs: some of the group's threads wait at meetings that cannot end, and the rest have ended.
Finding describe_divergence(const Group& group, const Findings& findings);

}  // namespace lanewise::check
