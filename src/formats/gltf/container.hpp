#pragma once
// The two ways to store glTF: JSON alone, or GLB, which is JSON and one buffer.

#include <lanewise/result.hpp>

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

namespace lanewise::formats::gltf {

struct Container {
    bool is_glb = false;
    std::string_view json;
    std::optional<std::span<const std::byte>> binary;
};

bool resembles_gltf(std::string_view contents);
Result<Container> open_container(std::span<const std::byte> bytes, std::string_view file);

}  // namespace lanewise::formats::gltf
