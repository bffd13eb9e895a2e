#pragma once
// The bytes behind buffers, buffer views and URIs. Invariant: each span stays valid for as long as Buffers lives.

#include "formats/gltf/container.hpp"
#include "formats/json.hpp"
#include "formats/scene/scene_builder.hpp"

#include <deque>

namespace lanewise::formats::gltf {

struct BufferView {
    std::span<const std::byte> bytes;
    std::uint32_t stride = 0;  ///< 0: tightly packed.
};

class Buffers {
public:
    /// Maps or decodes every buffer. Views are checked, and decompressed, at their first use.
    static Result<Buffers> open(const Json& root, const Container& container, SceneBuilder& builder);

    /// `reference` is an index into `bufferViews`.
    Result<BufferView> view(const Json& reference);
    /// The bytes of a data URI or a file. A file that is absent or on the network is `not_found`.
    Result<std::span<const std::byte>> fetch(const Json& uri);

private:
    explicit Buffers(SceneBuilder& builder) : builder_(&builder) {}
    /// The part of a buffer that an object's `buffer`, `byteOffset` and `byteLength` name.
    [[nodiscard]] Result<std::span<const std::byte>> slice(const Json& object) const;

    SceneBuilder* builder_;
    std::vector<std::optional<std::span<const std::byte>>> buffers_;  ///< Absent: it has no data.
    std::vector<Json> view_objects_;
    std::vector<std::optional<BufferView>> views_;
    std::deque<std::vector<std::byte>> decoded_;
};

}  // namespace lanewise::formats::gltf
