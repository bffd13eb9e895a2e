#include "formats/scene/structure.hpp"

#include "message/message.hpp"

#include <algorithm>
#include <numeric>

namespace lanewise::formats {
namespace {

template <class... Values>
std::unexpected<Error> misfit(std::format_string<const Values&...> pattern, const Values&... values) {
    return failure(ErrorKind::invalid_argument, pattern, values...);
}

bool names_absent(std::optional<std::uint32_t> index, const auto& list) { return index && *index >= list.size(); }

bool all_below(std::span<const std::uint32_t> indices, std::size_t count) {
    return std::ranges::all_of(indices, [count](std::uint32_t index) { return index < count; });
}

Result<Hierarchy> order_nodes(std::span<const SceneNode> nodes) {
    Hierarchy tree{.parents = std::vector<std::uint32_t>(nodes.size())};
    std::iota(tree.parents.begin(), tree.parents.end(), 0U);
    for (std::uint32_t node = 0; node < nodes.size(); ++node) {
        for (std::size_t at = 0; at < nodes[node].children.size(); ++at) {
            const std::uint32_t child = nodes[node].children[at];
            const auto refuse = [&](std::string_view why) {
                return misfit("'nodes[{}].children[{}]' is {}, {}", node, at, child, why);
            };
            if (child >= nodes.size()) return refuse(text("but there are {} nodes", nodes.size()));
            if (child == node) return refuse("which makes a cycle");
            if (tree.parents[child] != child) {
                return refuse(
                    text("which is a child of nodes[{}] too; nodes must form trees, with no cycle and no "
                         "second parent",
                         tree.parents[child]));
            }
            tree.parents[child] = node;
        }
    }
    for (std::uint32_t node = 0; node < nodes.size(); ++node) {
        if (tree.parents[node] == node) tree.order.push_back(node);
    }
    for (std::size_t at = 0; at < tree.order.size(); ++at) tree.order.append_range(nodes[tree.order[at]].children);
    if (tree.order.size() == nodes.size()) return tree;

    // A node that no root leads to is on a cycle or below one, so a long enough climb from it ends on the cycle.
    std::vector<bool> reached(nodes.size());
    for (const std::uint32_t node : tree.order) reached[node] = true;
    std::size_t node = std::ranges::find(reached, false) - reached.begin();
    for (std::size_t step = 0; step < nodes.size(); ++step) node = tree.parents[node];
    return misfit("'nodes[{}].children' holds {}, which makes a cycle", tree.parents[node], node);
}

Result<void> check_nodes(const Scene& scene) {
    for (std::size_t index = 0; index < scene.nodes.size(); ++index) {
        const SceneNode& node = scene.nodes[index];
        if (names_absent(node.mesh, scene.meshes) || names_absent(node.skin, scene.skins) ||
            names_absent(node.camera, scene.cameras) || names_absent(node.light, scene.lights)) {
            return misfit("'nodes[{}]' names a mesh, skin, camera or light that the scene lacks", index);
        }
        const std::size_t targets = node.mesh ? scene.meshes[*node.mesh].weights.size() : 0;
        if (!node.weights.empty() && node.weights.size() != targets) {
            return misfit("'nodes[{}].weights' has {} elements for {} morph targets", index, node.weights.size(),
                          targets);
        }
    }
    for (std::size_t index = 0; index < scene.stages.size(); ++index) {
        if (!all_below(scene.stages[index].roots, scene.nodes.size())) {
            return misfit("'stages[{}].roots' names a node that the scene lacks", index);
        }
    }
    return {};
}

bool attributes_fit(const Primitive& part) {
    const auto fit = [&](const auto&... arrays) {
        return ((arrays.empty() || arrays.size() == part.positions.size()) && ...);
    };
    const auto set_fits = [&](const JointSet& set) {
        return set.joints.size() == part.positions.size() && set.weights.size() == part.positions.size();
    };
    const auto target_fits = [&](const MorphTarget& target) {
        return fit(target.positions, target.normals, target.tangents, target.colours) &&
               std::ranges::all_of(target.uvs, fit);
    };
    return fit(part.normals, part.tangents, part.colours) && std::ranges::all_of(part.uvs, fit) &&
           std::ranges::all_of(part.joint_sets, set_fits) && std::ranges::all_of(part.targets, target_fits);
}

Result<void> check_meshes(const Scene& scene) {
    for (std::size_t index = 0; index < scene.meshes.size(); ++index) {
        const Mesh& mesh = scene.meshes[index];
        for (std::size_t at = 0; at < mesh.primitives.size(); ++at) {
            const Primitive& part = mesh.primitives[at];
            const auto refuse = [&](std::string_view why) {
                return misfit("'meshes[{}].primitives[{}]' {}", index, at, why);
            };
            if (!attributes_fit(part)) return refuse("has attributes of different lengths");
            if (names_absent(part.material, scene.materials)) return refuse("names a material that the scene lacks");
            if (!part.targets.empty() && part.targets.size() != mesh.weights.size()) {
                return refuse(text("has {} morph targets for {} weights", part.targets.size(), mesh.weights.size()));
            }
        }
    }
    return {};
}

Result<void> check_skins(const Scene& scene) {
    for (std::size_t index = 0; index < scene.skins.size(); ++index) {
        const Skin& skin = scene.skins[index];
        if (!all_below(skin.joints, scene.nodes.size())) {
            return misfit("'skins[{}].joints' names a node that the scene lacks", index);
        }
        if (skin.inverse_bind_matrices.size() < skin.joints.size()) {
            return misfit("'skins[{}]' has {} inverse bind matrices for {} joints", index,
                          skin.inverse_bind_matrices.size(), skin.joints.size());
        }
    }
    return {};
}

Result<void> check_clips(const Scene& scene) {
    for (std::size_t index = 0; index < scene.clips.size(); ++index) {
        for (std::size_t at = 0; at < scene.clips[index].channels.size(); ++at) {
            const Channel& channel = scene.clips[index].channels[at];
            const auto refuse = [&](std::string_view why) {
                return misfit("'clips[{}].channels[{}]' {}", index, at, why);
            };
            if (channel.node >= scene.nodes.size()) return refuse("names a node that the scene lacks");
            if (channel.times.empty()) return refuse("has no keys");
            const std::size_t entries = channel.interpolation == Channel::Interpolation::cubic_spline ? 3 : 1;
            const std::size_t needed = channel.times.size() * entries * channel_width(scene, channel);
            if (channel.values.size() != needed) {
                return refuse(text("has {} values, but its keys need {}", channel.values.size(), needed));
            }
        }
    }
    return {};
}

}  // namespace

std::size_t channel_width(const Scene& scene, const Channel& channel) {
    if (channel.property == Channel::Property::rotation) return 4;
    if (channel.property != Channel::Property::weights) return 3;
    const std::optional<std::uint32_t> mesh = scene.nodes[channel.node].mesh;
    return mesh ? scene.meshes[*mesh].weights.size() : 0;
}

Result<Hierarchy> check_structure(const Scene& scene) {
    LW_TRY(check_nodes(scene));
    LW_TRY(check_meshes(scene));
    LW_TRY(check_skins(scene));
    LW_TRY(check_clips(scene));
    return order_nodes(scene.nodes);
}

}  // namespace lanewise::formats
