#pragma once

#include "formats/obj/statements.hpp"
#include "formats/scene/scene_builder.hpp"

#include <string>
#include <vector>

namespace lanewise::formats::obj {

/// What follows a `mtllib` or a `usemtl`.
struct Mention {
    std::string words;
    std::string place;
};

/// Gives the scene a material for each of `used`, in that order, and decodes their textures. One that the libraries
/// lack, or that has no name, is plain and matt.
Result<void> read_materials(const std::vector<Mention>& libraries, const std::vector<Mention>& used,
                            SceneBuilder& builder);

}  // namespace lanewise::formats::obj
