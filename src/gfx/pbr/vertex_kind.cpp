#include "gfx/pbr/vertex_kind.hpp"

#include "message/message.hpp"

#include <algorithm>
#include <cstring>

namespace lanewise::gfx {
namespace {

template <class T>
std::vector<T> chosen(const std::vector<T>& sets, const std::vector<std::uint32_t>& choice) {
    std::vector<T> kept(choice.size());
    std::ranges::transform(choice, kept.begin(),
                           [&](std::uint32_t set) { return set < sets.size() ? sets[set] : T(); });
    return kept;
}

Result<void> check_indices(const Primitive& primitive) {
    if (primitive.indices.empty()) return {};
    const std::uint32_t highest = std::ranges::max(primitive.indices);
    if (highest < primitive.positions.size()) return {};
    return failure(ErrorKind::invalid_argument, "an index is {}, and there are {} positions", highest,
                   primitive.positions.size());
}

/// Where the last attribute that the target moves ends.
std::uint32_t moved_floats(const MorphTarget& target, VertexKind kind) {
    if (!std::ranges::all_of(target.uvs, &SharedArray<Vector2>::empty)) return kind.floats();
    if (kind.colours && !target.colours.empty()) return kind.uvs_at();
    if (kind.tangents && !target.tangents.empty()) return kind.colour_at();
    return kind.normals && !target.normals.empty() ? 6 : 3;
}

Bounds bounds_of(const SharedArray<Vector3>& positions) {
    Bounds bounds;
    for (const Vector3 position : positions) bounds.add(position);
    return bounds;
}

/// Writes attributes into records of `stride` words. An empty array leaves its zeros.
struct Interleaver {
    std::span<std::uint32_t> to;
    std::size_t first;
    std::size_t stride;

    template <class T>
    void put(const SharedArray<T>& array, std::size_t at) const {
        if (array.empty()) return;
        const T* from = array.data() + first;
        for (; at < to.size(); at += stride) std::memcpy(&to[at], from++, sizeof(T));
    }

    /// For a Primitive, or a MorphTarget.
    void put_floats(const auto& source, VertexKind kind, std::size_t at) const {
        put(source.positions, at);
        if (kind.normals) put(source.normals, at + 3);
        if (kind.tangents) put(source.tangents, at + 6);
        if (kind.colours) put(source.colours, at + kind.colour_at());
        for (std::size_t set = 0; set < source.uvs.size(); ++set) put(source.uvs[set], at + kind.uvs_at() + 2 * set);
    }
};

}  // namespace

VertexLayout VertexKind::layout() const {
    using enum VertexFormat;
    VertexLayout layout;
    const auto add = [&](VertexFormat format, std::uint32_t location) {
        layout.attributes.push_back({.format = format, .location = location});
    };
    add(float32x3, 4);
    if (normals) add(float32x3, 5);
    if (tangents) add(float32x4, 6);
    if (colours) add(float32x4, 7);
    if (uv_sets > 0) add(uv_sets == 1 ? float32x2 : float32x4, 8);
    if (uv_sets > 2) add(uv_sets == 3 ? float32x2 : float32x4, 9);
    for (std::uint32_t set = 0; set < joint_sets; ++set) {
        add(uint16x4, 10 + 2 * set);
        add(float32x4, 11 + 2 * set);
    }
    return layout;
}

void DrawnPrimitive::interleave(std::size_t first, std::span<std::uint32_t> to) const {
    const Interleaver interleaver{to, first, kind.words()};
    interleaver.put_floats(primitive, kind, 0);
    for (std::size_t set = 0; set < kind.joint_sets; ++set) {
        interleaver.put(primitive.joint_sets[set].joints, kind.floats() + 6 * set);
        interleaver.put(primitive.joint_sets[set].weights, kind.floats() + 6 * set + 2);
    }
}

void DrawnPrimitive::interleave_targets(std::size_t first, std::span<std::uint32_t> to) const {
    const Interleaver interleaver{to, first, target_words()};
    for (std::size_t target = 0; target < primitive.targets.size(); ++target) {
        interleaver.put_floats(primitive.targets[target], kind, target * kind.morphed_floats);
    }
}

Result<DrawnPrimitive> as_drawn(const Primitive& primitive, const MaterialPlan& plan, bool is_skinned) {
    LW_TRY(check_indices(primitive));
    DrawnPrimitive drawn{primitive.as_list()};
    Primitive& list = drawn.primitive;
    const bool has_normal_map =
        plan.kind.uses(&Material::normal_texture) || plan.kind.uses(&Material::clearcoat_normal_texture);
    if (!plan.kind.lit) list.normals = {};
    if (list.normals.empty() || !has_normal_map) list.tangents = {};
    list.uvs = chosen(list.uvs, plan.uv_sets);
    list.joint_sets.resize(is_skinned ? std::min(list.joint_sets.size(), most_joint_sets) : 0);
    if (list.bounds.empty()) list.bounds = bounds_of(list.positions);

    VertexKind& kind = drawn.kind;
    kind = {!list.normals.empty(), !list.tangents.empty(), !list.colours.empty(),
            static_cast<std::uint8_t>(list.uvs.size()), static_cast<std::uint8_t>(list.joint_sets.size())};
    for (MorphTarget& target : list.targets) {
        target.uvs = chosen(target.uvs, plan.uv_sets);
        if (target.bounds.empty()) target.bounds = bounds_of(target.positions);
        kind.morphed_floats = std::max<std::uint32_t>(kind.morphed_floats, moved_floats(target, kind));
    }
    return drawn;
}

}  // namespace lanewise::gfx
