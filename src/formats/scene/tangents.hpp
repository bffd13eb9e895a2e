#pragma once

#include "formats/scene/scene_builder.hpp"

namespace lanewise::formats {

/// A list of triangles with tangents in the manner of MikkTSpace, against which normal maps are baked. A vertex on a
/// seam where the UVs are mirrored becomes two. Needs: triangles, normals and that set of UVs.
Primitive with_tangents(const Primitive& primitive, std::uint32_t uv_set);

/// Gives tangents to each primitive that has a normal map, normals and UVs, and lacks them.
Result<void> add_missing_tangents(SceneBuilder& builder);

}  // namespace lanewise::formats
