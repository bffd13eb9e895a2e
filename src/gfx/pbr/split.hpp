#pragma once

#include <lanewise/mesh.hpp>

#include <cstddef>
#include <vector>

namespace lanewise::gfx {

/// Of each point, line or triangle of a list.
std::size_t corners_of(PrimitiveMode mode);

/// Parts of a list that together draw the same, in the same order, each within both limits.
/// Needs: each limit is at least 3.
std::vector<Primitive> split(const Primitive& list, std::size_t most_vertices, std::size_t most_indices);

}  // namespace lanewise::gfx
