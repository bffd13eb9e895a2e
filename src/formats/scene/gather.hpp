#pragma once

#include <lanewise/mesh.hpp>

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace lanewise::formats {

/// Calls `visit` with each of the primitive's arrays that has an element for each vertex, or is empty.
template <class Visit>
void each_attribute(Primitive& primitive, const Visit& visit) {
    const auto visit_floats = [&](auto& source) {
        visit(source.positions);
        visit(source.normals);
        visit(source.tangents);
        visit(source.colours);
        std::ranges::for_each(source.uvs, visit);
    };
    visit_floats(primitive);
    std::ranges::for_each(primitive.targets, visit_floats);
    for (JointSet& set : primitive.joint_sets) {
        visit(set.joints);
        visit(set.weights);
    }
}

/// `whole` with only `vertices`, in that order. Its indices are left as they were.
inline Primitive with_vertices(Primitive whole, std::span<const std::uint32_t> vertices) {
    each_attribute(whole, [&]<class T>(SharedArray<T>& array) {
        if (array.empty()) return;
        std::vector<T> kept(vertices.size());
        std::ranges::transform(vertices, kept.begin(), [&](std::uint32_t vertex) { return array[vertex]; });
        array = std::move(kept);
    });
    return whole;
}

}  // namespace lanewise::formats
