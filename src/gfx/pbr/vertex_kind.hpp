#pragma once
// How a primitive's vertices lie in a buffer: first floats (position, normal, tangent, colour, UV sets), and then for
// each joint set four indices of 16 bits and four weights. What the material does not read is left out.

#include "gfx/pbr/material_kind.hpp"

#include <lanewise/gfx/pipeline_options.hpp>
#include <lanewise/mesh.hpp>

#include <compare>
#include <cstdint>
#include <vector>

namespace lanewise::gfx {

/// More are ignored, and the weights of these are renormalised.
inline constexpr std::size_t most_joint_sets = 3;

struct VertexKind {
    bool normals = false;
    bool tangents = false;
    bool colours = false;
    std::uint8_t uv_sets = 0;
    std::uint8_t joint_sets = 0;
    std::uint8_t morphed_floats = 0;  ///< Each morph target has this many of the first floats.

    [[nodiscard]] std::uint32_t colour_at() const { return 3 + (normals ? 3 : 0) + (tangents ? 4 : 0); }
    [[nodiscard]] std::uint32_t uvs_at() const { return colour_at() + (colours ? 4 : 0); }
    [[nodiscard]] std::uint32_t floats() const { return uvs_at() + 2 * uv_sets; }
    /// Of 32 bits, with the joints.
    [[nodiscard]] std::uint32_t words() const { return floats() + 6 * joint_sets; }
    /// For the locations of vertices.wgsl.
    [[nodiscard]] VertexLayout layout() const;

    auto operator<=>(const VertexKind&) const = default;
};

/// A primitive as it is drawn.
struct DrawnPrimitive {
    /// A list of points, lines or triangles, with only the attributes of `kind`, and its UV sets in the material's
    /// order. One of those is empty where the primitive lacks it.
    Primitive primitive;
    VertexKind kind;

    /// Each fills `to`, which starts as zeros, with whole vertices from `first`.
    void interleave(std::size_t first, std::span<std::uint32_t> to) const;
    void interleave_targets(std::size_t first, std::span<std::uint32_t> to) const;
    [[nodiscard]] std::size_t target_words() const { return primitive.targets.size() * kind.morphed_floats; }
};

/// Refuses indices that are out of range. Needs: Pose::create has accepted the scene, and so all else.
Result<DrawnPrimitive> as_drawn(const Primitive& primitive, const MaterialPlan& plan, bool is_skinned);

}  // namespace lanewise::gfx
