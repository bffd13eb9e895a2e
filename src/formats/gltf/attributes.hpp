#pragma once

#include "formats/gltf/document.hpp"
#include "formats/gltf/draco.hpp"

namespace lanewise::formats::gltf {

/// Reads the attributes of one primitive, and of its morph targets, and checks that all are as long as the first.
class AttributeReader {
public:
    /// `draco_ids` maps the names of compressed attributes to those of `draco`.
    AttributeReader(Accessors& accessors, const DracoMesh* draco, std::optional<Json> draco_ids)
        : accessors_(accessors), draco_(draco), draco_ids_(std::move(draco_ids)) {}

    /// Joint sets are left as the file has them.
    Result<void> read_vertices(const Json& attributes, Primitive& primitive);
    /// Only after `read_vertices`.
    Result<MorphTarget> read_target(const Json& attributes);

private:
    /// An absent attribute leaves `array` empty.
    template <class T>
    Result<void> read(const Json& attributes, std::string_view name, SharedArray<T>& array, Usage usage = {});
    Result<void> read_uv_sets(const Json& attributes, std::vector<SharedArray<Vector2>>& sets);
    [[nodiscard]] Result<const Elements*> decompressed(std::string_view name) const;

    Accessors& accessors_;
    const DracoMesh* draco_;
    std::optional<Json> draco_ids_;
    std::optional<std::size_t> vertex_count_;
};

}  // namespace lanewise::formats::gltf
