#include "formats/gltf/joint_sets.hpp"

#include <algorithm>

namespace lanewise::formats::gltf {
namespace {

double weight_sum(std::span<const JointSet> sets, std::size_t vertex) {
    double sum = 0;
    for (const JointSet& set : sets) {
        for (int i = 0; i < 4; ++i) sum += std::max(set.weights[vertex][i], 0.F);
    }
    return sum;
}

/// A vertex with no weight at all follows its first joint.
std::vector<JointSet> with_unit_weights(const std::vector<JointSet>& sets) {
    std::vector<JointSet> result = sets;
    for (std::size_t at = 0; at < sets.size(); ++at) {
        std::vector<Vector4> weights(std::from_range, sets[at].weights);
        for (std::size_t vertex = 0; vertex < weights.size(); ++vertex) {
            const double sum = weight_sum(sets, vertex);
            weights[vertex] =
                sum > 0 ? Vector4(glm::dvec4(glm::max(weights[vertex], 0.F)) / sum) : Vector4(at == 0 ? 1 : 0, 0, 0, 0);
        }
        result[at].weights = std::move(weights);
    }
    return result;
}

bool has_unit_weights(std::span<const JointSet> sets) {
    for (std::size_t vertex = 0; vertex < sets[0].weights.size(); ++vertex) {
        if (std::abs(weight_sum(sets, vertex) - 1) > 1e-6) return false;
        for (const JointSet& set : sets) {
            if (glm::max(set.weights[vertex], 0.F) != set.weights[vertex]) return false;
        }
    }
    return true;
}

}  // namespace

Result<MendedJointSets> mend_joint_sets(std::vector<JointSet> sets, const Json& primitive, Budget& budget) {
    if (sets.empty()) return {};
    // Paid even if nothing is copied: primitives that mix a few arrays in many ways would otherwise take long.
    LW_TRY(budget.spend(sets.size() * sets[0].weights.size(), sizeof(Vector4) + sizeof(sets[0].joints[0]), primitive));
    if (!has_unit_weights(sets)) sets = with_unit_weights(sets);

    std::uint16_t highest = 0;
    std::uint16_t highest_with_weight = 0;
    for (const JointSet& set : sets) {
        for (std::size_t vertex = 0; vertex < set.joints.size(); ++vertex) {
            for (int i = 0; i < 4; ++i) {
                highest = std::max(highest, set.joints[vertex][i]);
                if (set.weights[vertex][i] > 0)
                    highest_with_weight = std::max(highest_with_weight, set.joints[vertex][i]);
            }
        }
    }
    // Some exporters fill unused places with 255 or 65535.
    if (highest > highest_with_weight) {
        for (JointSet& set : sets) {
            std::vector joints(std::from_range, set.joints);
            for (auto& four : joints)
                std::ranges::replace_if(four, [&](auto joint) { return joint > highest_with_weight; }, 0);
            set.joints = std::move(joints);
        }
    }
    return MendedJointSets{std::move(sets), std::size_t{highest_with_weight} + 1};
}

}  // namespace lanewise::formats::gltf
