#pragma once

#include <lanewise/material.hpp>

#include <string_view>

namespace lanewise::formats::obj {

/// What follows a keyword such as `map_Kd`.
struct TextureStatement {
    std::string_view file;
    MaterialTexture texture;  ///< But for its image.
    float bump_scale = 1;
};

/// Options may stand before or after the file's name, which may hold spaces.
TextureStatement read_texture_statement(std::string_view words);

}  // namespace lanewise::formats::obj
