#include "formats/gltf/buffers.hpp"

#include "formats/gltf/data_uri.hpp"
#include "formats/gltf/fields.hpp"
#include "formats/gltf/meshopt.hpp"
#include "message/message.hpp"

namespace lanewise::formats::gltf {
namespace {

std::optional<Json> meshopt_extension(const Json& object) {
    const std::optional<Json> ratified = extension_of(object, "KHR_meshopt_compression");
    return ratified ? ratified : extension_of(object, "EXT_meshopt_compression");
}

}  // namespace

Result<Buffers> Buffers::open(const Json& root, const Container& container, SceneBuilder& builder) {
    Buffers result(builder);
    const std::vector<Json> buffers = LW_TRY(objects_at(root, "buffers"));
    for (const Json& buffer : buffers) {
        auto& bytes = result.buffers_.emplace_back();
        // Such a buffer is only for readers that lack the extension.
        const std::optional<Json> meshopt = meshopt_extension(buffer);
        if (meshopt && LW_TRY(meshopt->get_or("fallback", false))) continue;
        if (const std::optional<Json> uri = buffer.find("uri")) {
            bytes = LW_TRY(result.fetch(*uri));
        } else if (result.buffers_.size() == 1) {
            bytes = container.binary;
        }
        if (!bytes) continue;
        const Json length = LW_TRY(buffer.at("byteLength"));
        const auto declared = LW_TRY(length.as<std::uint64_t>());
        if (declared > bytes->size()) {
            return failure(ErrorKind::bad_data, "{}, but its data has {} bytes: it is truncated", length.statement(),
                           bytes->size());
        }
        bytes = bytes->first(declared);
    }
    result.view_objects_ = LW_TRY(objects_at(root, "bufferViews"));
    result.views_.resize(result.view_objects_.size());
    return result;
}

Result<std::span<const std::byte>> Buffers::fetch(const Json& uri) {
    const auto spelling = LW_TRY(uri.as<std::string_view>());
    if (is_data_uri(spelling)) return decoded_.emplace_back(LW_TRY(decode_data_uri(uri)));
    const Result<MappedFile> file = builder_->files.open_uri(spelling);
    if (!file) return failure(file.error().kind(), "{}: {}", uri.place(), file.error().message());
    return file->bytes();
}

Result<std::span<const std::byte>> Buffers::slice(const Json& object) const {
    const Json reference = LW_TRY(object.at("buffer"));
    const std::uint32_t index = LW_TRY(as_index(reference, buffers_.size(), "buffers"));
    if (!buffers_[index]) {
        return failure(ErrorKind::bad_data, "{}, but buffers[{}] has no data: neither a 'uri' nor a BIN chunk",
                       reference.statement(), index);
    }
    const std::span<const std::byte> bytes = *buffers_[index];
    const auto offset = LW_TRY(object.get_or<std::uint64_t>("byteOffset", 0));
    const auto length = LW_TRY(object.get<std::uint64_t>("byteLength"));
    if (offset > bytes.size() || length > bytes.size() - offset) {
        return failure(ErrorKind::bad_data, "{} takes {} bytes from offset {}, but buffers[{}] has {}", object.place(),
                       length, offset, index, bytes.size());
    }
    return bytes.subspan(offset, length);
}

Result<BufferView> Buffers::view(const Json& reference) {
    const std::uint32_t index = LW_TRY(as_index(reference, views_.size(), "buffer views"));
    if (views_[index]) return *views_[index];
    const Json& object = view_objects_[index];
    BufferView view{.stride = LW_TRY(object.get_or<std::uint32_t>("byteStride", 0))};
    if (const std::optional<Json> meshopt = meshopt_extension(object)) {
        const std::span<const std::byte> compressed = LW_TRY(slice(*meshopt));
        view.bytes = decoded_.emplace_back(LW_TRY(decode_meshopt(*meshopt, compressed, builder_->budget)));
    } else {
        view.bytes = LW_TRY(slice(object));
    }
    return views_[index].emplace(view);
}

}  // namespace lanewise::formats::gltf
