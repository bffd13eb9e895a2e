#include <lanewise/mesh.hpp>

namespace lanewise {

std::uint64_t Primitive::triangle_count() const {
    const std::size_t corners = indices.empty() ? positions.size() : indices.size();
    if (mode < PrimitiveMode::triangles || corners < 3) return 0;
    return mode == PrimitiveMode::triangles ? corners / 3 : corners - 2;
}

Primitive Primitive::as_list() const {
    using enum PrimitiveMode;
    if (mode == points || mode == lines || mode == triangles) return *this;
    const std::size_t corners = indices.empty() ? positions.size() : indices.size();
    std::vector<std::uint32_t> list;
    list.reserve(corners * (mode < triangles ? 2 : 3));
    const auto add = [&](auto... at) { (list.push_back(indices.empty() ? at : indices[at]), ...); };
    if (mode == line_strip || mode == line_loop) {
        for (std::size_t i = 0; i + 1 < corners; ++i) add(i, i + 1);
        if (mode == line_loop && corners > 1) add(corners - 1, 0U);
    } else if (mode == triangle_strip) {
        for (std::size_t i = 0; i + 2 < corners; ++i) add(i, i + 1 + i % 2, i + 2 - i % 2);
    } else {
        for (std::size_t i = 0; i + 2 < corners; ++i) add(i + 1, i + 2, 0U);
    }
    // With no indices, a primitive would draw all its vertices.
    Primitive result = list.empty() ? Primitive{.material = material} : *this;
    result.mode = mode < triangles ? lines : triangles;
    result.indices = std::move(list);
    return result;
}

}  // namespace lanewise
