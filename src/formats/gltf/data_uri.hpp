#pragma once

#include "formats/json.hpp"

#include <vector>

namespace lanewise::formats::gltf {

bool is_data_uri(std::string_view uri);

/// Its bytes, from base64 (either alphabet, padded or not) or from percent-encoding. The media type does not count.
Result<std::vector<std::byte>> decode_data_uri(const Json& uri);

}  // namespace lanewise::formats::gltf
