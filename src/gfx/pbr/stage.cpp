#include "gfx/pbr/stage.hpp"

#include "message/message.hpp"

#include <algorithm>
#include <map>

namespace lanewise::gfx {
namespace {

/// Each costs about 130 bytes on the host and 64 on the device.
constexpr std::size_t most_items = 1 << 24;

Layer layer_of(const MaterialKind& kind) {
    if (kind.alpha_mode == AlphaMode::blend) return Layer::blended;
    if (kind.transmission) return Layer::glass;
    return kind.alpha_mode == AlphaMode::mask ? Layer::masked : Layer::solid;
}

Topology topology_of(PrimitiveMode list) {
    if (list == PrimitiveMode::points) return Topology::points;
    return list == PrimitiveMode::lines ? Topology::lines : Topology::triangles;
}

class StageBuilder {
public:
    StageBuilder(const Device& device, const Scene& scene, const RendererOptions& options)
        : scene_(scene),
          plan_(device.info(), options.max_buffer_bytes),
          stage_{.textures = {device, scene, options.anisotropy}} {}

    Result<void> add_node(std::uint32_t index) {
        const SceneNode& node = scene_.nodes[index];
        if (!node.mesh) return {};
        const auto [first, end] = LW_TRY(parts_of(*node.mesh, node.skin.has_value()));
        if ((end - first) * std::max<std::size_t>(node.instances.size(), 1) > most_items - stage_.items.size()) {
            return failure(ErrorKind::unsupported, "the scene draws more than {} primitives, counting instances",
                           most_items);
        }
        for (std::uint32_t part = first; part < end; ++part) {
            if (node.instances.empty()) stage_.items.push_back({part, index, nullptr});
            for (const Matrix4& instance : node.instances) stage_.items.push_back({part, index, &instance});
        }
        return {};
    }

    Result<DeviceStage> finish(const Device& device) && {
        std::vector<std::uint32_t> sorted_place(batches_.size());
        for (const auto& [batch, index] : batches_) {
            sorted_place[index] = stage_.batches.size();
            stage_.batches.push_back(batch);
        }
        for (Part& part : stage_.parts) part.batch = sorted_place[part.batch];
        std::ranges::stable_sort(stage_.items, {},
                                 [&](const Item& item) { return std::pair(stage_.parts[item.part].batch, item.part); });
        stage_.geometry = LW_TRY(plan_.upload(device));
        stage_.materials = LW_TRY(upload_materials(device, scene_));
        return std::move(stage_);
    }

private:
    using PartRange = std::pair<std::uint32_t, std::uint32_t>;

    Result<PartRange> parts_of(std::uint32_t mesh, bool has_skin) {
        const auto [known, is_new] = meshes_.try_emplace({mesh, has_skin});
        if (!is_new) return known->second;
        const std::uint32_t first = stage_.parts.size();
        for (const Primitive& primitive : scene_.meshes[mesh].primitives) {
            if (const Result<void> added = add_primitive(primitive, has_skin); !added) {
                return failure(added.error().kind(), "mesh {}: {}", mesh, added.error().message());
            }
        }
        return known->second = {first, stage_.parts.size()};
    }

    Result<void> add_primitive(const Primitive& primitive, bool has_skin) {
        const bool has_surface = primitive.mode >= PrimitiveMode::triangles || !primitive.normals.empty();
        const MaterialPlan material =
            plan_material(primitive.material ? scene_.materials[*primitive.material] : Material{}, has_surface);
        const DrawnPrimitive drawn = LW_TRY(as_drawn(primitive, material, has_skin));
        Batch batch{layer_of(material.kind), topology_of(drawn.primitive.mode), material.kind, drawn.kind};
        batch.textures = LW_TRY(stage_.textures.provide(material));
        Part part{.material = primitive.material.value_or(scene_.materials.size()),
                  .is_skinned = drawn.kind.joint_sets > 0,
                  .bounds = drawn.primitive.bounds};
        for (const MorphTarget& target : drawn.primitive.targets) part.target_bounds.push_back(target.bounds);
        for (const Piece& piece : LW_TRY(plan_.add(drawn))) {
            batch.vertex_page = piece.vertex_page;
            batch.index_page = piece.index_page;
            part.batch = batches_.try_emplace(batch, batches_.size()).first->second;
            part.range = piece.range;
            stage_.parts.push_back(part);
        }
        return {};
    }

    const Scene& scene_;
    GeometryPlan plan_;
    DeviceStage stage_;
    std::map<Batch, std::uint32_t> batches_;
    std::map<std::pair<std::uint32_t, bool>, PartRange> meshes_;
};

}  // namespace

Result<DeviceStage> upload_stage(const Device& device, const Pose& pose, const RendererOptions& options) {
    StageBuilder builder(device, pose.scene(), options);
    for (const std::uint32_t node : pose.shown_nodes()) LW_TRY(builder.add_node(node));
    return std::move(builder).finish(device);
}

}  // namespace lanewise::gfx
