#pragma once

#include "formats/json.hpp"
#include "formats/scene/budget.hpp"

namespace lanewise::formats::gltf {

/// The bytes of a buffer view that has EXT_meshopt_compression or KHR_meshopt_compression.
Result<std::vector<std::byte>> decode_meshopt(const Json& extension, std::span<const std::byte> compressed,
                                              Budget& budget);

}  // namespace lanewise::formats::gltf
