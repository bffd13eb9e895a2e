#pragma once

#include "formats/json.hpp"
#include "formats/scene/budget.hpp"

namespace lanewise::formats::gltf {

struct MendedJointSets {
    std::vector<JointSet> sets;
    std::size_t joints_needed = 0;  ///< One more than the highest joint.
};

/// Needs: arrays of one length. Guarantees: a vertex's weights are not negative and sum to 1, and no joint is
/// higher than the highest that has weight. Arrays that need no change are shared, not copied.
Result<MendedJointSets> mend_joint_sets(std::vector<JointSet> sets, const Json& primitive, Budget& budget);

}  // namespace lanewise::formats::gltf
