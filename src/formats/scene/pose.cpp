// A pose's tables, and its matrices.

#include <lanewise/scene.hpp>

#include "formats/scene/structure.hpp"
#include "message/message.hpp"

#include <algorithm>

namespace lanewise {

Result<Pose> Pose::create(const Scene& scene, std::optional<std::uint32_t> stage) {
    const formats::Hierarchy tree = LW_TRY(formats::check_structure(scene));
    const std::uint32_t chosen = stage.value_or(scene.default_stage);
    if (chosen >= scene.stages.size()) {
        return failure(ErrorKind::invalid_argument, "there is no stage {}: the scene has {}", chosen,
                       scene.stages.size());
    }
    Pose pose(scene);
    std::vector<bool> shown(scene.nodes.size());
    for (const std::uint32_t root : scene.stages[chosen].roots) shown[root] = true;
    for (const std::uint32_t node : tree.order) {
        const std::optional<Matrix4>& matrix = scene.nodes[node].matrix;
        pose.links_.push_back({node, tree.parents[node], matrix ? &*matrix : nullptr});
        if (shown[tree.parents[node]]) shown[node] = true;
        if (shown[node]) pose.shown_.push_back(node);
    }
    pose.weight_starts_.push_back(0);
    for (const SceneNode& node : scene.nodes) {
        pose.rest_transforms_.push_back(node.transform);
        if (node.mesh)
            pose.rest_weights_.append_range(node.weights.empty() ? scene.meshes[*node.mesh].weights : node.weights);
        pose.weight_starts_.push_back(pose.rest_weights_.size());
    }
    pose.joint_starts_.push_back(0);
    for (const Skin& skin : scene.skins) pose.joint_starts_.push_back(pose.joint_starts_.back() + skin.joints.size());
    pose.joints_.resize(pose.joint_starts_.back());
    pose.world_.resize(scene.nodes.size());
    pose.transforms_ = pose.rest_transforms_;
    pose.weights_ = pose.rest_weights_;
    pose.update();
    return pose;
}

Result<void> Pose::sample(std::uint32_t clip, float seconds) {
    reset();
    Result<void> applied = apply(clip, seconds);
    update();
    return applied;
}

void Pose::reset() {
    std::ranges::copy(rest_transforms_, transforms_.begin());
    std::ranges::copy(rest_weights_, weights_.begin());
}

void Pose::update() {
    for (const auto& [node, parent, matrix] : links_) {
        const Matrix4 local = matrix != nullptr ? *matrix : transforms_[node].matrix();
        world_[node] = parent == node ? local : world_[parent] * local;
    }
    Matrix4* joint = joints_.data();
    for (const Skin& skin : scene_->skins) {
        const Matrix4* inverse_bind = skin.inverse_bind_matrices.data();
        for (const std::uint32_t node : skin.joints) *joint++ = world_[node] * *inverse_bind++;
    }
}

std::span<const Matrix4> Pose::joint_matrices(std::uint32_t skin) const {
    if (skin >= scene_->skins.size()) return {};
    return std::span(joints_).subspan(joint_starts_[skin], joint_starts_[skin + 1] - joint_starts_[skin]);
}

std::span<const float> Pose::weights(std::uint32_t node) const {
    if (node >= world_.size()) return {};
    return std::span(weights_).subspan(weight_starts_[node], weight_starts_[node + 1] - weight_starts_[node]);
}

std::uint64_t Pose::triangle_count() const {
    std::uint64_t count = 0;
    for (const std::uint32_t index : shown_) {
        const SceneNode& node = scene_->nodes[index];
        if (!node.mesh) continue;
        for (const Primitive& part : scene_->meshes[*node.mesh].primitives) {
            count += part.triangle_count() * std::max<std::size_t>(1, node.instances.size());
        }
    }
    return count;
}

}  // namespace lanewise
