#include "gfx/pbr/split.hpp"

#include <algorithm>
#include <limits>

namespace lanewise::gfx {
namespace {

/// `whole` with only `vertices`, in that order.
Primitive part_of(Primitive whole, const std::vector<std::uint32_t>& vertices) {
    const auto gather = [&]<class T>(SharedArray<T>& array) {
        if (array.empty()) return;
        std::vector<T> kept(vertices.size());
        std::ranges::transform(vertices, kept.begin(), [&](std::uint32_t vertex) { return array[vertex]; });
        array = std::move(kept);
    };
    const auto gather_floats = [&](auto& source) {
        gather(source.positions);
        gather(source.normals);
        gather(source.tangents);
        gather(source.colours);
        std::ranges::for_each(source.uvs, gather);
    };
    gather_floats(whole);
    std::ranges::for_each(whole.targets, gather_floats);
    for (JointSet& set : whole.joint_sets) {
        gather(set.joints);
        gather(set.weights);
    }
    return whole;
}

}  // namespace

std::size_t corners_of(PrimitiveMode mode) {
    if (mode == PrimitiveMode::points) return 1;
    return mode == PrimitiveMode::lines ? 2 : 3;
}

std::vector<Primitive> split(const Primitive& list, std::size_t most_vertices, std::size_t most_indices) {
    constexpr std::uint32_t absent = std::numeric_limits<std::uint32_t>::max();
    const std::size_t corners = corners_of(list.mode);
    const std::size_t count = list.indices.empty() ? list.positions.size() : list.indices.size();
    std::vector<Primitive> parts;
    std::vector<std::uint32_t> place_in_part(list.positions.size(), absent);
    for (std::size_t next = 0; next + corners <= count;) {
        std::vector<std::uint32_t> vertices;
        std::vector<std::uint32_t> indices;
        while (next + corners <= count && vertices.size() + corners <= most_vertices &&
               indices.size() + corners <= most_indices) {
            for (const std::size_t end = next + corners; next < end; ++next) {
                const std::uint32_t vertex = list.indices.empty() ? next : list.indices[next];
                if (place_in_part[vertex] == absent) {
                    place_in_part[vertex] = vertices.size();
                    vertices.push_back(vertex);
                }
                indices.push_back(place_in_part[vertex]);
            }
        }
        for (const std::uint32_t vertex : vertices) place_in_part[vertex] = absent;
        parts.push_back(part_of(list, vertices));
        if (!list.indices.empty()) parts.back().indices = std::move(indices);
    }
    return parts;
}

}  // namespace lanewise::gfx
