#include "formats/gltf/attributes.hpp"

#include "formats/gltf/textures.hpp"

namespace lanewise::formats::gltf {
namespace {

std::string set_name(std::string_view stem, std::uint32_t set) {
    return std::string(stem) + static_cast<char>('0' + set);
}

}  // namespace

Result<const Elements*> AttributeReader::decompressed(std::string_view name) const {
    const std::optional<Json> id = draco_ids_ ? draco_ids_->find(name) : std::nullopt;
    if (!id) return nullptr;
    const auto found = draco_->attributes.find(LW_TRY(id->as<std::uint32_t>()));
    if (found == draco_->attributes.end()) return id->mismatch("the id of a whole attribute in the Draco mesh");
    return &found->second.elements;
}

template <class T>
Result<void> AttributeReader::read(const Json& attributes, std::string_view name, SharedArray<T>& array, Usage usage) {
    const std::optional<Json> reference = attributes.find(name);
    if (!reference) return {};
    array = LW_TRY(accessors_.read<T>(*reference, usage, LW_TRY(decompressed(name))));
    if (!vertex_count_) vertex_count_ = array.size();
    if (array.size() == *vertex_count_) return {};
    return failure(ErrorKind::bad_data, "{}, an accessor of {} elements, but the primitive has {} positions",
                   reference->statement(), array.size(), *vertex_count_);
}

Result<void> AttributeReader::read_uv_sets(const Json& attributes, std::vector<SharedArray<Vector2>>& sets) {
    for (std::uint32_t set = 0; set < max_attribute_sets; ++set) {
        SharedArray<Vector2> uvs;
        LW_TRY(read(attributes, set_name("TEXCOORD_", set), uvs));
        if (uvs.empty()) continue;
        sets.resize(set);
        sets.push_back(std::move(uvs));
    }
    return {};
}

Result<void> AttributeReader::read_vertices(const Json& attributes, Primitive& primitive) {
    LW_TRY(read(attributes, "POSITION", primitive.positions));
    if (primitive.positions.empty()) return {};
    LW_TRY(read(attributes, "NORMAL", primitive.normals, {.fractions = true}));
    LW_TRY(read(attributes, "TANGENT", primitive.tangents, {.fractions = true}));
    LW_TRY(read(attributes, "COLOR_0", primitive.colours, {.fractions = true, .missing_alpha = 1}));
    LW_TRY(read_uv_sets(attributes, primitive.uvs));
    for (std::uint32_t index = 0; index < max_attribute_sets; ++index) {
        JointSet set;
        LW_TRY(read(attributes, set_name("JOINTS_", index), set.joints));
        LW_TRY(read(attributes, set_name("WEIGHTS_", index), set.weights, {.fractions = true}));
        if (set.joints.size() != set.weights.size()) {
            return failure(ErrorKind::bad_data, "{0} has only one of JOINTS_{1} and WEIGHTS_{1}", attributes.place(),
                           index);
        }
        if (!set.joints.empty()) primitive.joint_sets.push_back(std::move(set));
    }
    draco_ids_.reset();  // Morph targets are never in the Draco mesh.
    return {};
}

Result<MorphTarget> AttributeReader::read_target(const Json& attributes) {
    MorphTarget target;
    LW_TRY(read(attributes, "POSITION", target.positions));
    LW_TRY(read(attributes, "NORMAL", target.normals, {.fractions = true}));
    LW_TRY(read(attributes, "TANGENT", target.tangents, {.fractions = true}));
    LW_TRY(read(attributes, "COLOR_0", target.colours, {.fractions = true, .missing_alpha = 0}));
    LW_TRY(read_uv_sets(attributes, target.uvs));
    return target;
}

}  // namespace lanewise::formats::gltf
