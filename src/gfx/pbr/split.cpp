#include "gfx/pbr/split.hpp"

#include "formats/scene/gather.hpp"

#include <limits>

namespace lanewise::gfx {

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
        parts.push_back(formats::with_vertices(list, vertices));
        if (!list.indices.empty()) parts.back().indices = std::move(indices);
    }
    return parts;
}

}  // namespace lanewise::gfx
