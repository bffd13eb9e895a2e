#pragma once
// The scene formats. A new one is a SceneFormat, listed in scene_format.cpp.

#include <lanewise/result.hpp>

#include <cstddef>
#include <span>
#include <string_view>

namespace lanewise::formats {

class SceneBuilder;

struct SceneFormat {
    /// It is given the whole file, and may take a corrupt one for its own, so as to say what is wrong with it.
    bool (*recognises)(std::string_view contents);
    /// Fills `builder.scene`.
    Result<void> (*read)(std::span<const std::byte> bytes, SceneBuilder& builder);
};

extern const SceneFormat gltf_format;
extern const SceneFormat obj_format;

/// Null if no format knows the bytes.
const SceneFormat* find_scene_format(std::string_view contents);

}  // namespace lanewise::formats
