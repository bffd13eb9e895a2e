#pragma once

#include "formats/gltf/elements.hpp"
#include "formats/json.hpp"
#include "formats/scene/budget.hpp"

#include <map>

namespace lanewise::formats::gltf {

struct DracoAttribute {
    std::vector<std::byte> bytes;
    Elements elements;  ///< Over `bytes`, with one for each vertex.
};

struct DracoMesh {
    SharedArray<std::uint32_t> triangles;
    std::map<std::uint32_t, DracoAttribute> attributes;  ///< By Draco's unique id.
};

/// Decodes what a primitive's KHR_draco_mesh_compression names. Any thread may call it.
Result<DracoMesh> decode_draco(const Json& extension, std::span<const std::byte> compressed, Budget& budget);

}  // namespace lanewise::formats::gltf
