#include "gfx/pbr/instances.hpp"

#include <algorithm>
#include <limits>
#include <tuple>

namespace lanewise::gfx {
namespace {

constexpr std::uint32_t not_yet_added = std::numeric_limits<std::uint32_t>::max();
/// With more, sorting by depth would cost the host more than the overdraw costs the device.
constexpr std::size_t most_sorted_runs = 2048;

Bounds morphed_bounds(const Part& part, std::span<const float> weights) {
    Bounds bounds = part.bounds;
    for (std::size_t target = 0; target < weights.size(); ++target) {
        const Bounds& moves = part.target_bounds[target];
        if (moves.empty()) continue;
        bounds.min += glm::min(moves.min * weights[target], moves.max * weights[target]);
        bounds.max += glm::max(moves.min * weights[target], moves.max * weights[target]);
    }
    return bounds;
}

/// A skinned vertex is a mean of its places under some joints, so it lies within this.
Bounds skinned_bounds(const Bounds& rest, std::span<const Matrix4> joints) {
    Bounds bounds;
    for (const Matrix4& joint : joints) bounds.add(rest.transformed(joint));
    return bounds;
}

}  // namespace

VertexLayout instance_layout() {
    using enum VertexFormat;
    return {.attributes = {{.format = float32x4, .location = 0}, {float32x4}, {float32x4}, {uint32x4}},
            .per_instance = true};
}

std::uint32_t Instances::first_joint(const Pose& pose, std::uint32_t skin) {
    if (skin_starts_[skin] == not_yet_added) {
        skin_starts_[skin] = joints.values.size();
        const std::span matrices = pose.joint_matrices(skin);
        joints.values.insert(joints.values.end(), matrices.begin(), matrices.end());
    }
    return skin_starts_[skin];
}

Result<void> Instances::update(const Device& device, const DeviceStage& stage, const Pose& pose,
                               const Projection& camera) {
    records.values.resize(stage.items.size());
    placed_.resize(stage.items.size());
    joints.values.clear();
    weights.values.clear();
    skin_starts_.assign(pose.scene().skins.size(), not_yet_added);
    bounds_ = {};
    const std::span world = pose.world_matrices();
    for (std::size_t index = 0; index < stage.items.size(); ++index) {
        const Item& item = stage.items[index];
        const Part& part = stage.parts[item.part];
        InstanceRecord& record = records.values[index];
        record.material = part.material;

        Bounds local = part.bounds;
        if (!part.target_bounds.empty()) {
            const std::span given = pose.weights(item.node);
            record.first_weight = weights.values.size();
            record.target_count = part.target_bounds.size();
            weights.values.insert(weights.values.end(), given.begin(), given.end());
            weights.values.resize(record.first_weight + record.target_count);
            local = morphed_bounds(part, std::span(weights.values).last(record.target_count));
        }
        Matrix4 model = part.is_skinned ? Matrix4(1) : world[item.node];
        if (item.instance != nullptr) model *= *item.instance;
        bool is_mirrored = mirrors(model);
        if (part.is_skinned) {
            const std::uint32_t skin = *pose.scene().nodes[item.node].skin;
            const std::span matrices = pose.joint_matrices(skin);
            record.first_joint = first_joint(pose, skin);
            local = skinned_bounds(local, matrices);
            if (!matrices.empty() && mirrors(matrices.front())) is_mirrored = !is_mirrored;
        }

        model[3] -= Vector4(camera.origin, 0);
        const Matrix4 rows = glm::transpose(model);
        record.rows = {rows[0], rows[1], rows[2]};
        const Bounds box = local.transformed(model);
        bounds_.add(box);
        placed_[index] = {box.centre(), box.size() * 0.5F, -glm::dot(box.centre(), camera.axes[2]), is_mirrored};
    }
    LW_TRY(joints.upload(device));
    LW_TRY(weights.upload(device));
    return records.upload(device);
}

std::vector<Run> Instances::runs(const DeviceStage& stage, const Frustum& frustum) const {
    std::vector<Run> runs;
    runs.reserve(stage.parts.size());
    std::size_t unblended = 0;
    for (std::uint32_t index = 0; index < placed_.size(); ++index) {
        const Placed& placed = placed_[index];
        // A depth that is not a number could not be sorted, and nothing of such an item would be drawn.
        if (!frustum.touches(placed.centre, placed.half_size) || std::isnan(placed.depth)) continue;
        const Part& part = stage.parts[stage.items[index].part];
        const bool is_blended = stage.batches[part.batch].layer == Layer::blended;
        if (!is_blended && !runs.empty() && stage.items[index - 1].part == stage.items[index].part) {
            Run& last = runs.back();
            if (last.range.first_instance + last.range.instances == index && last.is_mirrored == placed.is_mirrored) {
                ++last.range.instances;
                continue;
            }
        }
        runs.push_back({part.batch, placed.is_mirrored, placed.depth, part.range});
        runs.back().range.first_instance = index;
        if (!is_blended) unblended = runs.size();
    }
    const std::span solid = std::span(runs).first(unblended);
    if (unblended <= most_sorted_runs) {
        std::ranges::stable_sort(solid, {},
                                 [](const Run& run) { return std::tuple(run.batch, run.is_mirrored, run.depth); });
    } else if (std::ranges::any_of(solid, &Run::is_mirrored)) {
        std::ranges::stable_sort(solid, {}, [](const Run& run) { return std::pair(run.batch, run.is_mirrored); });
    }
    std::ranges::stable_sort(std::span(runs).subspan(unblended), std::greater(), &Run::depth);
    return runs;
}

}  // namespace lanewise::gfx
