#pragma once
// Meshes on the device. Vertices of one kind share a few large buffers, as do indices, so that many different meshes
// are drawn with no change of state. Arrays that primitives share are uploaded once.

#include "gfx/pbr/vertex_kind.hpp"

#include <lanewise/gfx/pass.hpp>

#include <map>
#include <optional>
#include <utility>
#include <vector>

namespace lanewise::gfx {

/// Where a primitive, or a part of a large one, lies.
struct Piece {
    std::uint32_t vertex_page = 0;
    std::optional<std::uint32_t> index_page;
    Range range;
};

struct VertexPage {
    Buffer<std::uint32_t> vertices;
    Buffer<std::uint32_t> targets;  ///< Empty without morphs.
};

struct Geometry {
    std::vector<VertexPage> vertex_pages;
    std::vector<Buffer<std::uint32_t>> index_pages;
};

/// Gives each primitive its place, and then uploads them all.
class GeometryPlan {
public:
    GeometryPlan(const DeviceInfo& device, std::size_t max_buffer_bytes);

    Result<std::vector<Piece>> add(const DrawnPrimitive& drawn);
    [[nodiscard]] Result<Geometry> upload(const Device& device) const;

private:
    struct Place {
        std::uint32_t page;
        std::uint32_t first;
    };
    /// Its sources keep their arrays, whose addresses are the keys below.
    template <class Source>
    struct Page {
        std::vector<Source> sources;
        std::size_t count = 0;
    };

    /// That one page of such vertices may have.
    [[nodiscard]] std::size_t most_vertices(const DrawnPrimitive& drawn, std::size_t bytes) const;
    Piece add_whole(const DrawnPrimitive& drawn);
    Place place_vertices(const DrawnPrimitive& drawn);
    Place place_indices(const SharedArray<std::uint32_t>& indices);

    std::size_t buffer_bytes_;
    std::size_t binding_bytes_;
    std::vector<Page<DrawnPrimitive>> vertex_pages_;
    std::vector<Page<SharedArray<std::uint32_t>>> index_pages_;
    std::map<std::pair<VertexKind, std::size_t>, std::uint32_t> open_pages_;  ///< Also by the number of targets.
    std::map<std::pair<VertexKind, std::vector<const void*>>, Place> known_vertices_;
    std::map<const void*, Place> known_indices_;
};

}  // namespace lanewise::gfx
