#pragma once
// Checks what posing relies on, in a scene that was loaded or built by hand. Errors name the place as glTF would.

#include <lanewise/scene.hpp>

namespace lanewise::formats {

struct Hierarchy {
    std::vector<std::uint32_t> order;    ///< Every node, after its parent.
    std::vector<std::uint32_t> parents;  ///< By node. A root's is itself.
};

/// Its time is linear in the number of nodes, primitives and channels: it reads no vertex and no key.
Result<Hierarchy> check_structure(const Scene& scene);

/// The floats in one entry of the channel's values.
std::size_t channel_width(const Scene& scene, const Channel& channel);

}  // namespace lanewise::formats
