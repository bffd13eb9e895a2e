// A vertex's tangent is the direction in which u grows on each triangle around it, laid into the plane of its normal
// and weighted by the triangle's angle there. Vertices with equal attributes count as one, so the result does not
// depend on how a tool happened to index them. Triangles whose UVs wind the other way are summed apart.

#include "formats/scene/tangents.hpp"

#include "formats/parallel.hpp"
#include "formats/scene/gather.hpp"
#include "message/message.hpp"

#include <bit>
#include <cmath>
#include <numeric>

namespace lanewise::formats {
namespace {

constexpr std::uint32_t no_vertex = UINT32_MAX;

/// Zero where there is no direction.
Vector3 unit(Vector3 vector) {
    const double length = glm::length(glm::dvec3(vector));
    return length > 0 && std::isfinite(length) ? Vector3(glm::dvec3(vector) / length) : Vector3(0);
}

Vector3 direction_in_plane(Vector3 vector, Vector3 normal) { return unit(vector - normal * glm::dot(vector, normal)); }

class TangentSpace {
public:
    TangentSpace(Primitive list, std::uint32_t uv_set) : list_(std::move(list)), uvs_(list_.uvs[uv_set]) {
        corners_.assign(list_.indices.begin(), list_.indices.end());
        if (corners_.empty()) {
            corners_.resize(list_.positions.size());
            std::iota(corners_.begin(), corners_.end(), 0U);
        }
        corners_.resize(corners_.size() / 3 * 3);
        weld();
        sums_.resize(2 * welded_.size(), Vector3(0));
        windings_.resize(corners_.size() / 3);
        for (std::size_t triangle = 0; triangle < windings_.size(); ++triangle) add_triangle(triangle);
    }

    Primitive finish() && {
        const std::size_t count = welded_.size();
        std::vector<std::uint32_t> sources(count);
        std::iota(sources.begin(), sources.end(), 0U);
        std::vector<Vector4> tangents(count, Vector4(1, 0, 0, 0));
        std::vector<std::uint32_t> twins(count, no_vertex);
        for (std::size_t corner = 0; corner < corners_.size(); ++corner) {
            std::uint32_t& vertex = corners_[corner];
            const std::int8_t winding = windings_[corner / 3];
            // A triangle with no area in the texture follows its neighbours.
            const bool mirrored = winding != 0 ? winding < 0 : sum_at(vertex, false) == Vector3(0);
            const float sign = mirrored ? -1 : 1;
            if (tangents[vertex].w == 0) tangents[vertex] = Vector4(tangent_at(vertex, mirrored), sign);
            if (tangents[vertex].w == sign) continue;
            if (twins[vertex] == no_vertex) {
                twins[vertex] = sources.size();
                sources.push_back(vertex);
                tangents.emplace_back(tangent_at(vertex, mirrored), sign);
            }
            vertex = twins[vertex];
        }
        for (Vector4& tangent : tangents) tangent.w = tangent.w < 0 ? -1 : 1;
        if (sources.size() > count) {
            list_ = with_vertices(std::move(list_), sources);
            list_.indices = std::move(corners_);
        }
        list_.tangents = std::move(tangents);
        return std::move(list_);
    }

private:
    [[nodiscard]] std::array<float, 8> key_of(std::uint32_t vertex) const {
        // Adding zero makes -0 the same as 0.
        const Vector3 position = list_.positions[vertex] + 0.F;
        const Vector3 normal = list_.normals[vertex] + 0.F;
        const Vector2 uv = uvs_[vertex] + 0.F;
        return {position.x, position.y, position.z, normal.x, normal.y, normal.z, uv.x, uv.y};
    }

    void weld() {
        constexpr int longest_search = 64;
        welded_.resize(list_.positions.size());
        std::vector<std::uint32_t> table(std::bit_ceil(2 * welded_.size()), no_vertex);
        for (std::uint32_t vertex = 0; vertex < welded_.size(); ++vertex) {
            const std::array<float, 8> key = key_of(vertex);
            std::uint64_t hash = 0;
            for (const float value : key)
                hash = std::rotl((hash ^ std::bit_cast<std::uint32_t>(value)) * 0x9E37'79B9'7F4A'7C15, 29);
            welded_[vertex] = vertex;
            for (int step = 0; step < longest_search; ++step) {
                std::uint32_t& slot = table[(hash + step) & (table.size() - 1)];
                if (slot == no_vertex) slot = vertex;
                if (key_of(slot) != key) continue;
                welded_[vertex] = slot;
                break;
            }
        }
    }

    void add_triangle(std::size_t triangle) {
        const std::uint32_t* vertices = &corners_[3 * triangle];
        const auto edge = [&](int from, int to) {
            return list_.positions[vertices[to]] - list_.positions[vertices[from]];
        };
        // A normal map's v grows upwards, and an image's downwards.
        const Vector2 first = (uvs_[vertices[1]] - uvs_[vertices[0]]) * Vector2(1, -1);
        const Vector2 second = (uvs_[vertices[2]] - uvs_[vertices[0]]) * Vector2(1, -1);
        const float area = first.x * second.y - first.y * second.x;
        const Vector3 along_u = unit(second.y * edge(0, 1) - first.y * edge(0, 2)) * (area < 0 ? -1.F : 1.F);
        if (!(std::abs(area) > 0) || along_u == Vector3(0)) return;
        windings_[triangle] = area < 0 ? -1 : 1;
        for (int corner = 0; corner < 3; ++corner) {
            const Vector3 normal = unit(list_.normals[vertices[corner]]);
            const float cosine = glm::dot(direction_in_plane(edge(corner, (corner + 1) % 3), normal),
                                          direction_in_plane(edge(corner, (corner + 2) % 3), normal));
            sum_at(vertices[corner], area < 0) +=
                direction_in_plane(along_u, normal) * std::acos(std::clamp(cosine, -1.F, 1.F));
        }
    }

    Vector3& sum_at(std::uint32_t vertex, bool mirrored) {
        return sums_[2 * std::size_t{welded_[vertex]} + (mirrored ? 1 : 0)];
    }

    Vector3 tangent_at(std::uint32_t vertex, bool mirrored) {
        if (const Vector3 tangent = unit(sum_at(vertex, mirrored)); tangent != Vector3(0)) return tangent;
        const Vector3 normal = unit(list_.normals[vertex]);
        return direction_in_plane(std::abs(normal.x) < 0.5F ? Vector3(1, 0, 0) : Vector3(0, 1, 0), normal);
    }

    Primitive list_;
    SharedArray<Vector2> uvs_;
    std::vector<std::uint32_t> corners_;
    std::vector<std::uint32_t> welded_;  ///< For each vertex, the first with the same attributes.
    std::vector<Vector3> sums_;
    std::vector<std::int8_t> windings_;  ///< By triangle: 1, -1 if it is mirrored, or 0 if it has no area.
};

struct TangentJob {
    Primitive* primitive;
    std::uint32_t uv_set;
    std::string_view file;
    std::size_t mesh;

    [[nodiscard]] std::string place() const { return text("{}: the tangents of 'meshes[{}]'", file, mesh); }
};

}  // namespace

Primitive with_tangents(const Primitive& primitive, std::uint32_t uv_set) {
    return TangentSpace(primitive.as_list(), uv_set).finish();
}

Result<void> add_missing_tangents(SceneBuilder& builder) {
    std::vector<TangentJob> jobs;
    for (std::size_t mesh = 0; mesh < builder.scene.meshes.size(); ++mesh) {
        for (Primitive& primitive : builder.scene.meshes[mesh].primitives) {
            if (!primitive.material || !primitive.tangents.empty() || primitive.normals.empty()) continue;
            const Material& material = builder.scene.materials[*primitive.material];
            const auto& map = material.normal_texture ? material.normal_texture : material.clearcoat_normal_texture;
            if (!map || map->uv_set >= primitive.uvs.size() || primitive.uvs[map->uv_set].empty()) continue;
            if (primitive.triangle_count() == 0) continue;
            const TangentJob& job = jobs.emplace_back(&primitive, map->uv_set, builder.file, mesh);
            // Primitives may share their arrays, and each gets copies if one of its vertices is doubled.
            std::size_t vertex_bytes = sizeof(Vector4);
            each_attribute(primitive, [&](const auto& array) { vertex_bytes += array.empty() ? 0 : sizeof array[0]; });
            LW_TRY(builder.budget.spend(primitive.positions.size(), vertex_bytes, job));
            LW_TRY(builder.budget.spend(primitive.triangle_count(), 3 * sizeof(std::uint32_t), job));
        }
    }
    return run_in_parallel(jobs.size(), builder.file, [&](std::size_t job) -> Result<void> {
        *jobs[job].primitive = with_tangents(*jobs[job].primitive, jobs[job].uv_set);
        return {};
    });
}

}  // namespace lanewise::formats
