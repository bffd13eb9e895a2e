#pragma once
// What image-based lighting needs besides an Environment.

#include <lanewise/gfx/texture.hpp>

namespace lanewise::gfx {

/// See albedo_table.wgsl. It is made once for each device.
Result<Texture> albedo_table(const Device& device);

}  // namespace lanewise::gfx
