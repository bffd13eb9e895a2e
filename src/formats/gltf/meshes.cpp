// Meshes and their primitives. What takes a pass over an array is remembered, since primitives share arrays.

#include "formats/gltf/attributes.hpp"
#include "formats/gltf/joint_sets.hpp"
#include "formats/parallel.hpp"

#include <algorithm>

namespace lanewise::formats::gltf {
namespace {

constexpr std::string_view draco_extension = "KHR_draco_mesh_compression";

class MeshReader {
public:
    explicit MeshReader(Document& document) : document_(document) {}

    /// Draco is slow, so all its streams are decoded first, side by side.
    Result<void> decode_draco_streams() {
        struct Stream {
            Json extension;
            std::span<const std::byte> bytes;
            DracoMesh* mesh;
        };
        std::vector<Stream> streams;
        const std::vector<Json> meshes = LW_TRY(objects_at(document_.root, "meshes"));
        for (const Json& mesh : meshes) {
            const std::vector<Json> primitives = LW_TRY(objects_at(mesh, "primitives"));
            for (const Json& primitive : primitives) {
                const std::optional<Json> extension = extension_of(primitive, draco_extension);
                if (!extension) continue;
                const Json reference = LW_TRY(extension->at("bufferView"));
                const BufferView view = LW_TRY(document_.buffers.view(reference));
                const auto [entry, is_new] = draco_.try_emplace(*reference.as<std::uint32_t>());
                if (is_new) streams.push_back({*extension, view.bytes, &entry->second});
            }
        }
        return run_in_parallel(streams.size(), document_.builder.file, [&](std::size_t index) -> Result<void> {
            const Stream& stream = streams[index];
            *stream.mesh = LW_TRY(decode_draco(stream.extension, stream.bytes, document_.builder.budget));
            return {};
        });
    }

    Result<Mesh> read_mesh(const Json& object) {
        Mesh mesh;
        document_.joints_needed.push_back(0);
        LW_TRY(document_.read_list(object, "primitives", mesh.primitives,
                                   [this](const Json& primitive) { return read_primitive(primitive); }));
        std::size_t targets = 0;
        for (const Primitive& primitive : mesh.primitives) targets = std::max(targets, primitive.targets.size());
        std::erase_if(mesh.primitives, [](const Primitive& primitive) { return primitive.positions.empty(); });
        for (Primitive& primitive : mesh.primitives) {
            if (primitive.targets.empty()) continue;
            LW_TRY(document_.builder.budget.spend(targets - primitive.targets.size(), sizeof(MorphTarget), object));
            primitive.targets.resize(targets);
        }
        LW_TRY(read_field(object, "weights", mesh.weights));
        mesh.weights.resize(targets);
        return mesh;
    }

private:
    /// One that draws nothing has no positions.
    Result<Primitive> read_primitive(const Json& object) {
        Primitive primitive;
        const auto mode = LW_TRY(object.get_or<std::uint32_t>("mode", 4));
        if (mode > 6) return object.find("mode")->mismatch("from 0 to 6");
        primitive.mode = static_cast<PrimitiveMode>(mode);
        primitive.material = LW_TRY(index_at(object, "material", document_.scene.materials.size(), "materials"));

        const std::optional<Json> compression = extension_of(object, draco_extension);
        const DracoMesh* draco = compression ? &draco_[*compression->get<std::uint32_t>("bufferView")] : nullptr;
        AttributeReader attributes(document_.accessors, draco,
                                   compression ? std::optional(LW_TRY(compression->at("attributes"))) : std::nullopt);
        LW_TRY(attributes.read_vertices(LW_TRY(object.at("attributes")), primitive));
        const std::optional<Json> indices = compression ? compression : object.find("indices");
        if (draco != nullptr) {
            primitive.mode = PrimitiveMode::triangles;
            primitive.indices = draco->triangles;
        } else if (indices) {
            primitive.indices = LW_TRY(document_.accessors.read<std::uint32_t>(*indices));
        }
        if (primitive.positions.empty() || (indices && primitive.indices.empty())) {
            document_.builder.warn(text("{} has no vertices to draw, and is left out", object.place()));
            return Primitive{};
        }
        if (indices) LW_TRY(check_indices(*indices, primitive));

        primitive.bounds = bounds_of(primitive.positions);
        LW_TRY(document_.read_list(object, "targets", primitive.targets,
                                   [&](const Json& target) { return attributes.read_target(target); }));
        for (MorphTarget& target : primitive.targets) target.bounds = bounds_of(target.positions);
        LW_TRY(mend_joints(object, primitive));
        return primitive;
    }

    Result<void> check_indices(const Json& source, const Primitive& primitive) {
        const auto [entry, is_new] = highest_indices_.try_emplace(primitive.indices.data());
        if (is_new) entry->second = std::ranges::max(primitive.indices);
        if (entry->second < primitive.positions.size()) return {};
        return failure(ErrorKind::bad_data, "{} has {} as element {}, which is out of range: there are {} vertices",
                       source.place(), entry->second,
                       std::ranges::find(primitive.indices, entry->second) - primitive.indices.begin(),
                       primitive.positions.size());
    }

    Bounds bounds_of(const SharedArray<Vector3>& points) {
        const auto [entry, is_new] = bounds_.try_emplace(points.data());
        if (!is_new) return entry->second;
        Bounds bounds;
        for (const Vector3& point : points) bounds.add(point);
        return entry->second = bounds;
    }

    Result<void> mend_joints(const Json& object, Primitive& primitive) {
        std::vector<const void*> arrays;
        for (const JointSet& set : primitive.joint_sets)
            arrays.insert(arrays.end(), {set.joints.data(), set.weights.data()});
        const auto [entry, is_new] = joint_sets_.try_emplace(std::move(arrays));
        if (is_new) entry->second = LW_TRY(mend_joint_sets(primitive.joint_sets, object, document_.builder.budget));
        primitive.joint_sets = entry->second.sets;
        document_.joints_needed.back() = std::max(document_.joints_needed.back(), entry->second.joints_needed);
        return {};
    }

    Document& document_;
    std::map<std::uint32_t, DracoMesh> draco_;  ///< By buffer view.
    std::map<const std::uint32_t*, std::uint32_t> highest_indices_;
    std::map<const Vector3*, Bounds> bounds_;
    std::map<std::vector<const void*>, MendedJointSets> joint_sets_;
};

}  // namespace

Result<void> read_meshes(Document& document) {
    MeshReader reader(document);
    LW_TRY(reader.decode_draco_streams());
    return document.read_list(document.root, "meshes", document.scene.meshes,
                              [&](const Json& object) { return reader.read_mesh(object); });
}

}  // namespace lanewise::formats::gltf
