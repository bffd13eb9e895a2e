#pragma once
// Geometry, with an array for each attribute.

#include <lanewise/maths.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace lanewise {

/// An immutable array whose copies share their elements. What a file stores once is loaded once, so `data()` serves
/// as a key for uploading it once too.
template <class T>
class SharedArray {
public:
    SharedArray() = default;
    SharedArray(std::vector<T> elements) : size_(elements.size()) {
        const auto owner = std::make_shared<const std::vector<T>>(std::move(elements));
        first_ = std::shared_ptr<const T>(owner, owner->data());
    }

    [[nodiscard]] const T* data() const { return first_.get(); }
    [[nodiscard]] std::size_t size() const { return first_ ? size_ : 0; }
    [[nodiscard]] bool empty() const { return size() == 0; }
    [[nodiscard]] const T* begin() const { return data(); }
    [[nodiscard]] const T* end() const { return data() + size(); }
    const T& operator[](std::size_t index) const { return data()[index]; }

private:
    std::shared_ptr<const T> first_;
    std::size_t size_ = 0;
};

/// In glTF's order.
enum class PrimitiveMode : std::uint8_t {
    points,
    lines,
    line_loop,
    line_strip,
    triangles,
    triangle_strip,
    triangle_fan
};

/// Four of the joints that move each vertex. Over all of a primitive's sets, a vertex's weights sum to 1.
struct JointSet {
    SharedArray<std::array<std::uint16_t, 4>> joints;  ///< In Skin::joints.
    SharedArray<Vector4> weights;
};

/// What a weight of 1 adds to each attribute.
struct MorphTarget {
    SharedArray<Vector3> positions;
    SharedArray<Vector3> normals;
    SharedArray<Vector3> tangents;
    std::vector<SharedArray<Vector2>> uvs;
    SharedArray<Vector4> colours;
    Bounds bounds;  ///< Of `positions`.
};

/// Each attribute is empty or as long as `positions`, and every value is finite.
struct Primitive {
    PrimitiveMode mode = PrimitiveMode::triangles;
    SharedArray<std::uint32_t> indices;  ///< Empty: the vertices in order.
    SharedArray<Vector3> positions;
    SharedArray<Vector3> normals;   ///< Empty: shade flat.
    SharedArray<Vector4> tangents;  ///< The bitangent is `cross(normal, tangent.xyz) * tangent.w`.
    std::vector<SharedArray<Vector2>> uvs;
    SharedArray<Vector4> colours;  ///< Linear. They multiply the base colour.
    std::vector<JointSet> joint_sets;
    std::vector<MorphTarget> targets;       ///< As many as Mesh::weights, or none.
    std::optional<std::uint32_t> material;  ///< In Scene::materials. Absent: `Material{}`.
    Bounds bounds;                          ///< Of `positions`, before morphing and skinning.

    /// 0 for points and lines.
    [[nodiscard]] std::uint64_t triangle_count() const;
    /// The same drawing as `points`, `lines` or `triangles`. Strips, loops and fans get new indices.
    [[nodiscard]] Primitive as_list() const;
};

struct Mesh {
    std::string name;
    std::vector<Primitive> primitives;
    std::vector<float> weights;  ///< One for each morph target.
};

}  // namespace lanewise
