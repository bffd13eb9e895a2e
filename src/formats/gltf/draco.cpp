#include "formats/gltf/draco.hpp"

#include "formats/json_text.hpp"
#include "message/message.hpp"

#include <draco/compression/mesh/mesh_edgebreaker_decoder.h>
#include <draco/compression/mesh/mesh_sequential_decoder.h>
#include <draco/core/varint_decoding.h>

namespace lanewise::formats::gltf {
namespace {

/// Draco allocates whatever its stream declares. This pays for each count just before Draco acts on it.
template <class Method>
class PayingDecoder : public Method {
public:
    PayingDecoder(const Json& extension, Budget& budget) : extension_(extension), budget_(budget) {}

    Result<void> decode(draco::DecoderBuffer& stream, draco::Mesh& mesh) {
        const draco::DecoderOptions options;
        const draco::Status status = this->Decode(options, &stream, &mesh);
        LW_TRY(paid_);
        if (status.ok()) return {};
        return failure(ErrorKind::bad_data, "{} is truncated or corrupt: {}", extension_.place(),
                       printable(status.error_msg_string()));
    }

protected:
    bool DecodeConnectivity() override {
        if constexpr (std::is_same_v<Method, draco::MeshEdgebreakerDecoder>) {
            draco::DecoderBuffer ahead = *this->buffer();
            std::uint32_t vertices = 0;
            std::uint32_t faces = 0;
            std::uint8_t seam_tables = 0;
            // Before version 2.2 another count comes first.
            if (this->bitstream_version() < DRACO_BITSTREAM_VERSION(2, 2)) draco::DecodeVarint(&vertices, &ahead);
            if (!draco::DecodeVarint(&vertices, &ahead) || !draco::DecodeVarint(&faces, &ahead) ||
                !ahead.Decode(&seam_tables) || !pay(faces, face_bytes * (1 + seam_tables))) {
                return false;
            }
            return Method::DecodeConnectivity();
        } else {
            // This method refuses more faces than a third of its bytes.
            return Method::DecodeConnectivity() && pay(this->mesh()->num_faces(), face_bytes);
        }
    }

    bool DecodeAllAttributes() override {
        const draco::Mesh& mesh = *this->mesh();
        std::uint64_t vertex_bytes = 4;
        for (int i = 0; i < mesh.num_attributes(); ++i) {
            const draco::PointAttribute* attribute = mesh.attribute(i);
            if (attribute == nullptr) return false;
            // Each component passes through a 32-bit integer.
            vertex_bytes += attribute->num_components() * std::max(4, draco::DataTypeLength(attribute->data_type()));
        }
        return pay(mesh.num_points(), vertex_bytes) && Method::DecodeAllAttributes();
    }

private:
    static constexpr std::uint64_t face_bytes = 3 * sizeof(std::uint32_t);

    bool pay(std::uint64_t count, std::uint64_t bytes_each) {
        paid_ = budget_.spend(count, bytes_each, extension_);
        return paid_.has_value();
    }

    const Json& extension_;
    Budget& budget_;
    Result<void> paid_;
};

Result<void> decode_stream(const Json& extension, std::span<const std::byte> compressed, Budget& budget,
                           draco::Mesh& mesh) {
    draco::DecoderBuffer stream;
    stream.Init(reinterpret_cast<const char*>(compressed.data()), compressed.size());
    draco::DecoderBuffer ahead = stream;
    draco::DracoHeader header{};
    if (!draco::PointCloudDecoder::DecodeHeader(&ahead, &header).ok() || header.version_major != 2 ||
        header.encoder_type != draco::TRIANGULAR_MESH) {
        return failure(ErrorKind::bad_data, "{} does not hold a Draco mesh of version 2", extension.place());
    }
    return header.encoder_method == draco::MESH_EDGEBREAKER_ENCODING
               ? PayingDecoder<draco::MeshEdgebreakerDecoder>(extension, budget).decode(stream, mesh)
               : PayingDecoder<draco::MeshSequentialDecoder>(extension, budget).decode(stream, mesh);
}

std::optional<Component> component_from_draco(draco::DataType type) {
    switch (type) {
        case draco::DT_INT8: return Component::i8;
        case draco::DT_UINT8: return Component::u8;
        case draco::DT_INT16: return Component::i16;
        case draco::DT_UINT16: return Component::u16;
        case draco::DT_UINT32: return Component::u32;
        case draco::DT_FLOAT32: return Component::f32;
        default: return std::nullopt;
    }
}

/// Draco stores a value once for all the vertices that share it. Nothing if the stream leaves a vertex without one.
std::optional<DracoAttribute> spread_over_vertices(const draco::PointAttribute& from, std::uint32_t vertices) {
    const std::optional<Component> component = component_from_draco(from.data_type());
    if (!component || (!from.is_mapping_identity() && from.indices_map_size() < vertices)) return std::nullopt;
    DracoAttribute attribute{.elements = {.count = vertices, .component = *component, .width = from.num_components()}};
    const std::size_t size = attribute.elements.stride = attribute.elements.element_bytes();
    attribute.bytes.resize(vertices * size);
    attribute.elements.data = attribute.bytes.data();
    for (std::uint32_t vertex = 0; vertex < vertices; ++vertex) {
        const draco::AttributeValueIndex value = from.mapped_index(draco::PointIndex(vertex));
        if (value.value() >= from.size()) return std::nullopt;
        std::memcpy(attribute.bytes.data() + vertex * size, from.GetAddress(value), size);
    }
    return attribute;
}

}  // namespace

Result<DracoMesh> decode_draco(const Json& extension, std::span<const std::byte> compressed, Budget& budget) {
    draco::Mesh mesh;
    LW_TRY(decode_stream(extension, compressed, budget, mesh));
    std::vector<std::uint32_t> triangles;
    triangles.reserve(3 * std::size_t{mesh.num_faces()});
    for (draco::FaceIndex face(0); face < mesh.num_faces(); ++face) {
        for (const draco::PointIndex corner : mesh.face(face)) triangles.push_back(corner.value());
    }
    DracoMesh result{.triangles = std::move(triangles)};
    for (int i = 0; i < mesh.num_attributes(); ++i) {
        if (std::optional<DracoAttribute> attribute = spread_over_vertices(*mesh.attribute(i), mesh.num_points())) {
            result.attributes.emplace(mesh.attribute(i)->unique_id(), *std::move(attribute));
        }
    }
    return result;
}

}  // namespace lanewise::formats::gltf
