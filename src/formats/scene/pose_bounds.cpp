// The bounds of a pose: tight around the vertices while that is cheap, and from then on around their boxes.

#include <lanewise/scene.hpp>

#include <algorithm>
#include <map>

namespace lanewise {
namespace {

/// In reads of a position, a morph target or a joint. It takes about a tenth of a second.
constexpr double exact_bounds_work = 1 << 24;

Vector3 morphed_position(const Primitive& part, std::size_t vertex, std::span<const float> weights) {
    Vector3 position = part.positions[vertex];
    for (std::size_t target = 0; target < part.targets.size(); ++target) {
        const SharedArray<Vector3>& offsets = part.targets[target].positions;
        if (weights[target] != 0 && !offsets.empty()) position += weights[target] * offsets[vertex];
    }
    return position;
}

Vector4 skinned_position(const Primitive& part, std::size_t vertex, Vector4 position, std::span<const Matrix4> joints) {
    Vector4 sum(0);
    for (const JointSet& set : part.joint_sets) {
        for (int i = 0; i < 4; ++i) {
            const std::size_t joint = set.joints[vertex][i];
            if (joint < joints.size()) sum += set.weights[vertex][i] * (joints[joint] * position);
        }
    }
    return sum;
}

Bounds morphed_box(const Primitive& part, std::span<const float> weights) {
    Bounds box = part.bounds;
    for (std::size_t target = 0; target < part.targets.size(); ++target) {
        const Bounds& offsets = part.targets[target].bounds;
        if (offsets.empty()) continue;
        box.min += glm::min(weights[target] * offsets.min, weights[target] * offsets.max);
        box.max += glm::max(weights[target] * offsets.min, weights[target] * offsets.max);
    }
    return box;
}

Bounds exact_bounds(const Primitive& part, std::span<const float> weights, std::span<const Matrix4> joints,
                    const Matrix4& world) {
    Bounds bounds;
    for (std::size_t vertex = 0; vertex < part.positions.size(); ++vertex) {
        const Vector4 position(morphed_position(part, vertex, weights), 1);
        bounds.add(Vector3(joints.empty() ? world * position : skinned_position(part, vertex, position, joints)));
    }
    return bounds;
}

}  // namespace

Bounds Pose::bounds() const {
    Bounds bounds;
    std::map<std::uint32_t, Bounds> boxes_by_skin;
    double work_left = exact_bounds_work;
    for (const std::uint32_t index : shown_) {
        const SceneNode& node = scene_->nodes[index];
        if (!node.mesh) continue;
        for (const Primitive& part : scene_->meshes[*node.mesh].primitives) {
            const bool skinned = node.skin && !part.joint_sets.empty();
            const std::span<const Matrix4> joints = skinned ? joint_matrices(*node.skin) : std::span<const Matrix4>();
            const std::size_t copies = skinned ? 1 : std::max<std::size_t>(1, node.instances.size());
            const double work = static_cast<double>(copies) * static_cast<double>(part.positions.size()) *
                                static_cast<double>(1 + part.targets.size() + 4 * part.joint_sets.size());
            const bool exact = work <= work_left;
            if (exact) work_left -= work;
            const Bounds box = morphed_box(part, weights(index));
            if (skinned && !exact) {
                boxes_by_skin[*node.skin].add(box);
                continue;
            }
            for (std::size_t copy = 0; copy < copies; ++copy) {
                const Matrix4 world = node.instances.empty() ? world_[index] : world_[index] * node.instances[copy];
                bounds.add(exact ? exact_bounds(part, weights(index), joints, world) : box.transformed(world));
            }
        }
    }
    // A skinned vertex is a weighted mean of where each joint would put it.
    for (const auto& [skin, box] : boxes_by_skin) {
        for (const Matrix4& joint : joint_matrices(skin)) bounds.add(box.transformed(joint));
    }
    return bounds;
}

}  // namespace lanewise
