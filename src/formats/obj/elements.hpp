#pragma once

#include "formats/obj/geometry.hpp"
#include "formats/obj/materials.hpp"
#include "formats/obj/polygons.hpp"
#include "formats/obj/statements.hpp"
#include "formats/scene/scene_builder.hpp"

#include <array>
#include <map>
#include <set>

namespace lanewise::formats::obj {

/// Reads faces, lines and points, and the statements that group them, once all vertices are known.
class Elements {
public:
    Elements(Attributes attributes, SceneBuilder& builder, std::size_t file_bytes);

    Result<void> read(const Statements& line);
    /// Gives the scene a node and a mesh for each object and group, and their materials.
    Result<void> finish(const Statements& end) &&;

private:
    /// How many of one attribute the file has, and how many came before this line.
    struct Count {
        std::size_t all;
        std::size_t so_far = 0;
    };
    /// The mesh, the material, the mode, and whether there are UVs and normals.
    using PartKey = std::tuple<std::uint32_t, std::uint32_t, PrimitiveMode, bool, bool>;

    Result<void> read_corners(const Statements& line);
    Result<void> read_face(const Statements& line);
    Result<void> read_line_or_points(const Statements& line, PrimitiveMode mode);
    void read_grouping(const Statements& line);
    /// The part that `corners_` belong in.
    Result<std::uint32_t> find_part(const Statements& line, PrimitiveMode mode);

    SceneBuilder& builder_;
    std::array<Count, 3> counts_;
    Geometry geometry_;
    Triangulator triangulator_;
    std::vector<Corner> corners_;
    std::vector<Vector3> outline_;

    std::string object_;
    std::string group_;
    Mention material_name_;
    std::uint32_t smoothing_group_ = 0;
    /// Those of the names above, once an element has needed them.
    std::optional<std::uint32_t> mesh_;
    std::optional<std::uint32_t> material_;

    std::map<std::pair<std::string, std::string>, std::uint32_t> meshes_;
    std::map<std::string, std::uint32_t> materials_;
    std::map<PartKey, std::uint32_t> parts_;
    std::vector<Mention> libraries_;
    std::vector<Mention> used_materials_;
    std::set<std::string, std::less<>> skipped_keywords_;
};

}  // namespace lanewise::formats::obj
