#include "formats/obj/elements.hpp"

#include "formats/json_text.hpp"
#include "message/message.hpp"

#include <algorithm>
#include <charconv>

namespace lanewise::formats::obj {
namespace {

constexpr std::size_t bytes_per_part = 2048;
/// An index, and its share of a vertex. The vertices that a corner can add are bounded by the file's own size.
constexpr std::size_t bytes_per_corner = 16;

/// `a`, `a/b`, `a//c` or `a/b/c`.
constexpr std::array corner_fields{&Corner::position, &Corner::uv, &Corner::normal};
constexpr std::array field_names{"vertices", "texture coordinates", "normals"};

}  // namespace

Elements::Elements(Attributes attributes, SceneBuilder& builder, std::size_t file_bytes)
    : builder_(builder),
      counts_{{{attributes.positions.size()}, {attributes.uvs.size()}, {attributes.normals.size()}}},
      geometry_(std::move(attributes)),
      triangulator_((std::uint64_t{1} << 28) + std::uint64_t{16} * file_bytes) {}

Result<void> Elements::read_corners(const Statements& line) {
    corners_.clear();
    std::string_view words = line.rest;
    for (std::string_view word = take_word(words); !word.empty() && !word.starts_with('#'); word = take_word(words)) {
        Corner& corner = corners_.emplace_back();
        const char* at = word.data();
        const char* const last = at + word.size();
        for (std::size_t field = 0; field < 3 && at != last; ++field) {
            if (field > 0 && *at++ != '/') return line.refuse(text("\"{}\" is not a corner", printable(word)));
            if (field > 0 && (at == last || *at == '/')) continue;
            std::int64_t written = 0;
            const auto [end, error] = std::from_chars(at + (*at == '+' ? 1 : 0), last, written);
            if (error != std::errc()) return line.refuse(text("\"{}\" is not a corner", printable(word)));
            at = end;
            const auto [all, so_far] = counts_[field];
            // Some tools write indices, or zeros, for an attribute that they leave out.
            if (field > 0 && (all == 0 || written == 0)) continue;
            const auto index =
                static_cast<std::uint64_t>(written < 0 ? written + static_cast<std::int64_t>(so_far) : written - 1);
            if (index >= all) {
                return line.refuse(text("the index {} is out of range: there are {} {}{}, counted from 1", written,
                                        written < 0 ? so_far : all, field_names[field],
                                        written < 0 ? " before it" : ""));
            }
            corner.*corner_fields[field] = index;
        }
        if (at != last) return line.refuse(text("\"{}\" is not a corner", printable(word)));
    }
    const auto lacks_uv = [](const Corner& corner) { return corner.uv == absent; };
    const auto lacks_normal = [&](const Corner& corner) {
        return corner.normal == absent || geometry_.attributes.normals[corner.normal] == Vector3(0);
    };
    const bool keep_uvs = std::ranges::none_of(corners_, lacks_uv);
    const bool keep_normals = std::ranges::none_of(corners_, lacks_normal);
    for (Corner& corner : corners_)
        corner = {corner.position, keep_uvs ? corner.uv : absent, keep_normals ? corner.normal : absent};
    return builder_.budget.spend(corners_.size(), bytes_per_corner, line);
}

Result<std::uint32_t> Elements::find_part(const Statements& line, PrimitiveMode mode) {
    std::vector<Mesh>& meshes = builder_.scene.meshes;
    if (!mesh_) {
        LW_TRY(builder_.budget.spend(object_.size() + group_.size(), 3, line));
        mesh_ = meshes_.try_emplace({object_, group_}, meshes.size()).first->second;
        if (*mesh_ == meshes.size()) meshes.push_back({.name = group_.empty() ? object_ : group_});
    }
    if (!material_) {
        material_ = materials_.try_emplace(material_name_.words, used_materials_.size()).first->second;
        if (*material_ == used_materials_.size()) used_materials_.push_back(material_name_);
    }
    const PartKey key(*mesh_, *material_, mode, corners_[0].uv != absent, corners_[0].normal != absent);
    if (const auto known = parts_.find(key); known != parts_.end()) return known->second;
    LW_TRY(builder_.budget.spend(1, bytes_per_part, line));
    return parts_[key] = geometry_.add_part(mode, *material_);
}

Result<void> Elements::read_face(const Statements& line) {
    LW_TRY(read_corners(line));
    if (corners_.size() < 3) {
        if (line.is_unterminated()) return line.refuse("a face needs three corners");
        builder_.warn(line.complaint("a face needs three corners, so it is left out"));
        return {};
    }
    outline_.clear();
    for (const Corner& corner : corners_) outline_.push_back(geometry_.attributes.positions[corner.position]);
    if (corners_[0].normal == absent && smoothing_group_ != 0) {
        const Vector3 area = area_vector(outline_);
        for (Corner& corner : corners_)
            corner.normal = geometry_.smoothed_normal(corner.position, smoothing_group_, area);
    }
    const std::span<const std::uint32_t> triangles = triangulator_.cut(outline_);
    if (triangles.empty()) {
        return line.refuse(
            text("a concave face of {} corners exceeds the limit on the work of cutting faces; export "
                 "the model as triangles",
                 corners_.size()));
    }
    const std::uint32_t part = LW_TRY(find_part(line, PrimitiveMode::triangles));
    for (const std::uint32_t corner : triangles) geometry_.add_corner(part, corners_[corner]);
    return {};
}

Result<void> Elements::read_line_or_points(const Statements& line, PrimitiveMode mode) {
    LW_TRY(read_corners(line));
    const std::size_t first = mode == PrimitiveMode::lines ? 1 : 0;
    if (corners_.size() <= first) return line.refuse("there are too few vertices");
    const std::uint32_t part = LW_TRY(find_part(line, mode));
    for (std::size_t corner = first; corner < corners_.size(); ++corner) {
        if (mode == PrimitiveMode::lines) geometry_.add_corner(part, corners_[corner - 1]);
        geometry_.add_corner(part, corners_[corner]);
    }
    return {};
}

void Elements::read_grouping(const Statements& line) {
    if (line.keyword == "o" || line.keyword == "g") {
        if (line.keyword == "o") object_ = line.rest;
        group_ = line.keyword == "g" ? line.rest : "";
        mesh_.reset();
    } else if (line.keyword == "usemtl") {
        material_name_ = {std::string(line.rest), line.place()};
        material_.reset();
    } else if (line.keyword == "mtllib") {
        if (libraries_.empty() || libraries_.back().words != line.rest)
            libraries_.push_back({std::string(line.rest), line.place()});
    } else if (line.keyword == "s") {
        smoothing_group_ = line.rest.starts_with("on") ? 1 : 0;
        std::from_chars(line.rest.data(), line.rest.data() + line.rest.size(), smoothing_group_);
    } else if (skipped_keywords_.size() < 100 && skipped_keywords_.emplace(line.keyword).second) {
        builder_.warn(
            text("{}: \"{}\" statements are not supported, and are left out", line.place(), printable(line.keyword)));
    }
}

Result<void> Elements::read(const Statements& line) {
    if (line.keyword == "f") return read_face(line);
    if (line.keyword == "l") return read_line_or_points(line, PrimitiveMode::lines);
    if (line.keyword == "p") return read_line_or_points(line, PrimitiveMode::points);
    constexpr std::array<std::string_view, 3> attribute_keywords{"v", "vt", "vn"};
    if (const auto found = std::ranges::find(attribute_keywords, line.keyword); found != attribute_keywords.end()) {
        ++counts_[found - attribute_keywords.begin()].so_far;
    } else {
        read_grouping(line);
    }
    return {};
}

Result<void> Elements::finish(const Statements& end) && {
    if (parts_.empty()) {
        if (counts_[0].all == 0)
            return failure(ErrorKind::bad_data, "{}: is an OBJ file with no vertices", builder_.file);
        corners_ = {Corner{0}};
        const std::uint32_t cloud = LW_TRY(find_part(end, PrimitiveMode::points));
        for (std::uint32_t position = 0; position < counts_[0].all; ++position) geometry_.add_corner(cloud, {position});
    }
    const bool has_colours = !geometry_.attributes.colours.empty();
    std::vector<Primitive> primitives = std::move(geometry_).finish();
    Scene& scene = builder_.scene;
    for (const auto& [key, part] : parts_)
        scene.meshes[std::get<0>(key)].primitives.push_back(std::move(primitives[part]));
    scene.stages.emplace_back();
    for (std::uint32_t mesh = 0; mesh < scene.meshes.size(); ++mesh) {
        scene.nodes.push_back({.name = scene.meshes[mesh].name, .mesh = mesh});
        scene.stages[0].roots.push_back(mesh);
    }
    LW_TRY(read_materials(libraries_, used_materials_, builder_));
    // The default grey would darken the vertices' own colours.
    if (has_colours && materials_.contains("")) scene.materials[materials_[""]].base_colour = Vector4(1);
    return {};
}

}  // namespace lanewise::formats::obj
