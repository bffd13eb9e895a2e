// Nodes, with the skins that bind to them and the stages that show them.

#include "formats/gltf/document.hpp"

#include <algorithm>

namespace lanewise::formats::gltf {
namespace {

/// From x, y, z and w of any length. Zeros do not rotate.
Quaternion unit_rotation(Vector4 parts) {
    return Quaternion(glm::normalize(glm::dquat::wxyz(parts.w, parts.x, parts.y, parts.z)));
}

Result<void> read_placement(const Json& object, SceneNode& node) {
    Vector4 rotation(0, 0, 0, 1);
    LW_TRY(read_field(object, "translation", node.transform.translation));
    LW_TRY(read_field(object, "rotation", rotation));
    LW_TRY(read_field(object, "scale", node.transform.scale));
    node.transform.rotation = unit_rotation(rotation);
    Matrix4 matrix(1);
    LW_TRY(read_field(object, "matrix", std::span<float>(&matrix[0].x, 16)));
    if (matrix != Matrix4(1)) node.matrix = matrix;
    return {};
}

Result<SharedArray<Matrix4>> read_instances(const Json& attributes, Document& document) {
    std::optional<std::size_t> count;
    const auto read = [&]<class T>(std::string_view name, SharedArray<T>& array, Usage usage) -> Result<void> {
        const std::optional<Json> reference = attributes.find(name);
        if (!reference) return {};
        array = LW_TRY(document.accessors.read<T>(*reference, usage));
        if (array.empty() || array.size() != count.value_or(array.size())) {
            return failure(ErrorKind::bad_data,
                           "{}, an accessor of {} elements, but each attribute needs one for each instance",
                           reference->statement(), array.size());
        }
        count = array.size();
        return {};
    };
    SharedArray<Vector3> translations;
    SharedArray<Vector4> rotations;
    SharedArray<Vector3> scales;
    LW_TRY(read("TRANSLATION", translations, {}));
    LW_TRY(read("ROTATION", rotations, {.fractions = true}));
    LW_TRY(read("SCALE", scales, {}));

    LW_TRY(document.builder.budget.spend(count.value_or(0), sizeof(Matrix4), attributes));
    std::vector<Matrix4> instances(count.value_or(0));
    for (std::size_t i = 0; i < instances.size(); ++i) {
        Transform transform;
        if (!translations.empty()) transform.translation = translations[i];
        if (!rotations.empty()) transform.rotation = unit_rotation(rotations[i]);
        if (!scales.empty()) transform.scale = scales[i];
        instances[i] = transform.matrix();
    }
    return instances;
}

Result<void> read_mesh_use(const Json& object, Document& document, SceneNode& node) {
    const Scene& scene = document.scene;
    node.mesh = LW_TRY(index_at(object, "mesh", scene.meshes.size(), "meshes"));
    node.skin = LW_TRY(index_at(object, "skin", scene.skins.size(), "skins"));
    if (!node.mesh) return {};
    if (node.skin && scene.skins[*node.skin].joints.size() < document.joints_needed[*node.mesh]) {
        return failure(ErrorKind::bad_data,
                       "{}, a skin of {} joints, but meshes[{}] uses joint {}, which is out of range",
                       object.find("skin")->statement(), scene.skins[*node.skin].joints.size(), *node.mesh,
                       document.joints_needed[*node.mesh] - 1);
    }
    // A pose holds each node's weights twice.
    const std::size_t targets = scene.meshes[*node.mesh].weights.size();
    LW_TRY(document.builder.budget.spend(targets, 3 * sizeof(float), object));
    LW_TRY(read_field(object, "weights", node.weights));
    if (!node.weights.empty()) node.weights.resize(targets);
    if (const std::optional<Json> instancing = extension_of(object, "EXT_mesh_gpu_instancing")) {
        node.instances = LW_TRY(read_instances(LW_TRY(instancing->at("attributes")), document));
    }
    return {};
}

Result<SceneNode> read_node(const Json& object, Document& document, std::size_t node_count) {
    SceneNode node;
    node.children = LW_TRY(indices_at(object, "children", node_count, "nodes"));
    LW_TRY(read_placement(object, node));
    LW_TRY(read_mesh_use(object, document, node));
    node.camera = LW_TRY(index_at(object, "camera", document.scene.cameras.size(), "cameras"));
    if (const std::optional<Json> punctual = extension_of(object, "KHR_lights_punctual")) {
        node.light = LW_TRY(index_at(*punctual, "light", document.scene.lights.size(), "lights"));
    }
    return node;
}

Result<Skin> read_skin(const Json& object, Document& document, std::size_t node_count) {
    Skin skin;
    skin.joints = LW_TRY(indices_at(object, "joints", node_count, "nodes"));
    LW_TRY(document.builder.budget.spend(skin.joints.size(), 2 * sizeof(Matrix4), object));
    if (const std::optional<Json> matrices = object.find("inverseBindMatrices")) {
        skin.inverse_bind_matrices = LW_TRY(document.accessors.read<Matrix4>(*matrices));
    } else {
        skin.inverse_bind_matrices = std::vector(skin.joints.size(), Matrix4(1));
    }
    return skin;
}

/// For a file that has no scenes.
Stage stage_of_all_roots(std::span<const SceneNode> nodes) {
    std::vector<bool> is_child(nodes.size());
    for (const SceneNode& node : nodes) {
        for (const std::uint32_t child : node.children) is_child[child] = true;
    }
    Stage stage;
    for (std::uint32_t node = 0; node < nodes.size(); ++node) {
        if (!is_child[node]) stage.roots.push_back(node);
    }
    return stage;
}

}  // namespace

Result<void> read_nodes(Document& document) {
    const Json& root = document.root;
    Scene& scene = document.scene;
    const std::size_t count = LW_TRY(list_at(root, "nodes")).size();
    LW_TRY(document.read_list(root, "skins", scene.skins,
                              [&](const Json& object) { return read_skin(object, document, count); }));
    LW_TRY(document.read_list(root, "nodes", scene.nodes,
                              [&](const Json& object) { return read_node(object, document, count); }));
    LW_TRY(document.read_list(root, "scenes", scene.stages, [&](const Json& object) -> Result<Stage> {
        return Stage{.roots = LW_TRY(indices_at(object, "nodes", count, "nodes"))};
    }));
    if (scene.stages.empty()) scene.stages.push_back(stage_of_all_roots(scene.nodes));
    scene.default_stage = LW_TRY(index_at(root, "scene", scene.stages.size(), "scenes")).value_or(0);
    return {};
}

}  // namespace lanewise::formats::gltf
