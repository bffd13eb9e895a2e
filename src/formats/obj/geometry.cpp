#include "formats/obj/geometry.hpp"

#include "formats/scene/large_vector.hpp"

#include <algorithm>
#include <cmath>

namespace lanewise::formats::obj {
namespace {

/// Scanners and modellers write sRGB, from 0 to 1 or to 255.
void make_linear(std::vector<Vector4>& colours) {
    const bool are_bytes = std::ranges::any_of(colours, [](Vector4 of) { return std::max({of.r, of.g, of.b}) >= 2; });
    for (Vector4& colour : colours) {
        colour = glm::clamp(
            Vector4(Vector3(colour) / (are_bytes ? 255.F : 1.F), colour.a / (colour.a > 1 ? 255.F : 1.F)), 0.F, 1.F);
        for (int i = 0; i < 3; ++i) {
            colour[i] = colour[i] <= 0.04045F ? colour[i] / 12.92F : std::pow((colour[i] + 0.055F) / 1.055F, 2.4F);
        }
    }
}

}  // namespace

Geometry::Geometry(Attributes read) : attributes(std::move(read)), latest_(attributes.positions.size()) {
    make_linear(attributes.colours);
    if (!attributes.colours.empty()) attributes.colours.resize(attributes.positions.size(), Vector4(1));
}

std::uint32_t Geometry::add_part(PrimitiveMode mode, std::uint32_t material) {
    parts_.push_back({.mode = mode, .material = material});
    return parts_.size() - 1;
}

void Geometry::add_corner(std::uint32_t part, Corner corner) {
    // Beyond this a repeat becomes a vertex of its own, which keeps the time linear.
    constexpr int longest_search = 16;
    Link& latest = latest_[corner.position];
    Link link = latest;
    for (int step = 0; step < longest_search && link.part != absent; ++step) {
        const Vertex& vertex = parts_[link.part].vertices[link.vertex];
        if (link.part == part && vertex.corner == corner) return parts_[part].indices.push_back(link.vertex);
        link = vertex.earlier;
    }
    std::vector<Vertex>& vertices = parts_[part].vertices;
    vertices.push_back({corner, latest});
    latest = {part, static_cast<std::uint32_t>(vertices.size() - 1)};
    parts_[part].indices.push_back(latest.vertex);
}

std::uint32_t Geometry::smoothed_normal(std::uint32_t position, std::uint32_t group, Vector3 area) {
    first_smoothed_.resize(attributes.positions.size());
    Smoothed& first = first_smoothed_[position];
    if (first.normal == absent) first.group = group;
    std::uint32_t& normal =
        first.group == group ? first.normal
                             : other_smoothed_.try_emplace(std::uint64_t{group} << 32 | position, absent).first->second;
    if (normal == absent) {
        normal = attributes.normals.size();
        attributes.normals.emplace_back(0);
    }
    attributes.normals[normal] += area;
    return normal;
}

Primitive Geometry::primitive_of(Part part) const {
    const auto gather = [&]<class T>(const std::vector<T>& values, std::uint32_t Corner::* index) -> SharedArray<T> {
        if (values.empty() || part.vertices[0].corner.*index == absent) return {};
        std::vector<T> gathered = large_vector<T>(part.vertices.size());
        std::ranges::transform(part.vertices, gathered.begin(),
                               [&](const Vertex& at) { return values[at.corner.*index]; });
        return gathered;
    };
    Primitive primitive{.mode = part.mode,
                        .indices = std::move(part.indices),
                        .positions = gather(attributes.positions, &Corner::position),
                        .normals = gather(attributes.normals, &Corner::normal),
                        .colours = gather(attributes.colours, &Corner::position),
                        .material = part.material};
    if (const SharedArray<Vector2> uvs = gather(attributes.uvs, &Corner::uv); !uvs.empty()) primitive.uvs = {uvs};
    for (const Vector3& position : primitive.positions) primitive.bounds.add(position);
    return primitive;
}

std::vector<Primitive> Geometry::finish() && {
    latest_ = std::vector<Link>();
    first_smoothed_ = std::vector<Smoothed>();
    for (Vector3& normal : attributes.normals) {
        const double length = glm::length(glm::dvec3(normal));
        normal = length > 0 && std::isfinite(length) ? Vector3(glm::dvec3(normal) / length) : Vector3(0, 1, 0);
    }
    std::vector<Primitive> primitives;
    primitives.reserve(parts_.size());
    for (Part& part : parts_) primitives.push_back(primitive_of(std::move(part)));
    return primitives;
}

}  // namespace lanewise::formats::obj
