#pragma once
// OBJ gives a corner three indices, where a Primitive has one: each distinct triple becomes a vertex.

#include <lanewise/mesh.hpp>

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

namespace lanewise::formats::obj {

inline constexpr std::uint32_t absent = UINT32_MAX;

/// A file's `v`, `vt` and `vn`.
struct Attributes {
    std::vector<Vector3> positions;
    std::vector<Vector4> colours;  ///< As written. Those of the first positions, or of none.
    std::vector<Vector2> uvs;
    std::vector<Vector3> normals;
};

struct Corner {
    std::uint32_t position;
    std::uint32_t uv = absent;
    std::uint32_t normal = absent;
    bool operator==(const Corner&) const = default;
};

class Geometry {
public:
    explicit Geometry(Attributes read);

    Attributes attributes;

    /// A primitive to be. Its corners all have a UV, or none has, and likewise a normal.
    std::uint32_t add_part(PrimitiveMode mode, std::uint32_t material);
    void add_corner(std::uint32_t part, Corner corner);

    /// A normal that all faces of one smoothing group share at a position, to which this adds `area`.
    std::uint32_t smoothed_normal(std::uint32_t position, std::uint32_t group, Vector3 area);

    /// The parts, in the order of their making.
    std::vector<Primitive> finish() &&;

private:
    struct Link {
        std::uint32_t part = absent;
        std::uint32_t vertex = 0;
    };
    struct Vertex {
        Corner corner;
        Link earlier;  ///< The last vertex made from the same position before this one.
    };
    struct Part {
        PrimitiveMode mode;
        std::uint32_t material;
        std::vector<Vertex> vertices;
        std::vector<std::uint32_t> indices;
    };
    struct Smoothed {
        std::uint32_t group = 0;
        std::uint32_t normal = absent;
    };

    Primitive primitive_of(Part part) const;

    std::vector<Part> parts_;
    std::vector<Link> latest_;              ///< By position.
    std::vector<Smoothed> first_smoothed_;  ///< By position. Few are in a second group.
    std::unordered_map<std::uint64_t, std::uint32_t> other_smoothed_;
};

}  // namespace lanewise::formats::obj
