// What the Draco and meshopt encoders write comes back as it went in.

#include "formats/scene/gltf_file.hpp"

#include <draco/compression/encode.h>
#include <draco/mesh/triangle_soup_mesh_builder.h>
#include <meshoptimizer.h>
#include <catch2/generators/catch_generators.hpp>

#include <set>

namespace lanewise::test {
namespace {

/// A strip of squares. Each corner's colour says where it is and whose it is, so that vertices split along seams.
std::string draco_strip(int triangles, int method) {
    draco::TriangleSoupMeshBuilder builder;
    builder.Start(triangles);
    const int positions = builder.AddAttribute(draco::GeometryAttribute::POSITION, 3, draco::DT_FLOAT32);
    const int colours = builder.AddAttribute(draco::GeometryAttribute::COLOR, 3, draco::DT_UINT8);
    for (int face = 0; face < triangles; ++face) {
        std::array<Vector3, 3> corners;
        std::array<std::array<std::uint8_t, 3>, 3> marks;
        for (int i = 0; i < 3; ++i) {
            const int vertex = face + (face % 2 == 0 ? i : 2 - i);
            corners[i] = Vector3(vertex >> 1, vertex % 2, 0);
            marks[i] = {static_cast<std::uint8_t>(vertex), static_cast<std::uint8_t>(face), 255};
        }
        builder.SetAttributeValuesForFace(positions, draco::FaceIndex(face), &corners[0], &corners[1], &corners[2]);
        builder.SetAttributeValuesForFace(colours, draco::FaceIndex(face), &marks[0], &marks[1], &marks[2]);
    }
    draco::Encoder encoder;
    encoder.SetEncodingMethod(method);
    encoder.SetAttributeQuantization(draco::GeometryAttribute::POSITION, 16);
    draco::EncoderBuffer encoded;
    REQUIRE(encoder.EncodeMeshToBuffer(*builder.Finalize(), &encoded).ok());
    return {encoded.data(), encoded.size()};
}

Result<Scene> load_draco(const std::string& stream, const std::string& ids = "'POSITION':0,'COLOR_0':1") {
    GltfFile file;
    file.add_view(stream);
    // Exporters often give the count from before compression, so Draco's own is the one that counts.
    file.accessors = {"{'componentType':5126,'type':'VEC3','count':5}",
                      "{'componentType':5121,'normalized':true,'type':'VEC3','count':5}"};
    return file.load(one_mesh(
        ",'COLOR_0':1", ",'extensions':{'KHR_draco_mesh_compression':{'bufferView':1,'attributes':{" + ids + "}}}"));
}

TEST_CASE("Draco meshes of both methods keep each corner's attributes") {
    const std::string stream =
        draco_strip(40, GENERATE(draco::MESH_SEQUENTIAL_ENCODING, draco::MESH_EDGEBREAKER_ENCODING));
    const Primitive part = first_primitive(must(load_draco(stream)));
    REQUIRE(part.triangle_count() == 40);
    std::set<std::pair<long, long>> corners;
    for (const std::uint32_t index : part.indices) {
        const Vector4 mark = part.colours[index] * 255.F;
        const long vertex = std::lround(mark.r);
        CHECK(near(part.positions[index], Vector3(vertex >> 1, vertex % 2, 0), 1e-3F));
        CHECK(Vector2(mark.b, mark.a) == Vector2(255));
        corners.emplace(vertex, std::lround(mark.g));
    }
    CHECK(corners.size() == 120);
    check_refused(load_draco(stream, "'POSITION':7"), {"KHR_draco_mesh_compression.attributes.POSITION' is 7"});
    for (std::size_t size = 0; size < stream.size(); size += 7) {
        check_refused(load_draco(stream.substr(0, size)), {"primitives[0].extensions.KHR_draco_mesh_compression'"});
    }
}

TEST_CASE("Draco's declared counts are refused before it allocates for them") {
    const std::string billion = "\x80\x94\xEB\xDC\x03";
    std::string edgebreaker = draco_strip(40, draco::MESH_EDGEBREAKER_ENCODING);
    std::string sequential = draco_strip(40, draco::MESH_SEQUENTIAL_ENCODING);
    // After the header of 11 bytes: the traversal, vertices and faces; or faces and vertices.
    REQUIRE(edgebreaker[13] == 40);
    check_refused(load_draco(edgebreaker.replace(12, 2, billion + billion)), {"compression' would decode", "limit"});
    REQUIRE(sequential.substr(11, 3) == "\x28\x78\x01");
    // With so many vertices, each of the 120 indices takes four bytes.
    sequential.replace(12, 2 + 120, billion + '\x01' + std::string(480, '\0'));
    check_refused(load_draco(sequential), {"compression' would decode", "limit"});
}

/// A view whose own buffer is absent, as gltfpack writes it.
std::string add_meshopt_view(GltfFile& file, const std::string& extension, const std::string& encoded,
                             const std::string& members) {
    const std::string index = file.add_view(encoded, "," + members);
    file.views.back() = "{'buffer':1,'byteLength':0,'extensions':{'" + extension + "':" + file.views.back() + "}}";
    return index;
}

template <class Encode>
std::string encoded_by(const Encode& encode) {
    std::string bytes(4096, '\0');
    bytes.resize(encode(reinterpret_cast<unsigned char*>(bytes.data()), bytes.size()));
    return bytes;
}

TEST_CASE("meshopt's modes and filters decode, under both names") {
    const std::string extension = GENERATE("EXT_meshopt_compression", "KHR_meshopt_compression");
    const std::vector<Vector4> values{{0.6F, 0, 0.8F, 1}, {0, 1, 0, 1}, {0, 0.28F, 0.96F, 1}};
    GltfFile file;
    const auto add_filtered = [&](const std::string& filter, int component, std::size_t stride, const auto& encode) {
        std::vector<std::byte> filtered(3 * stride);
        encode(filtered.data());
        const std::string bytes = encoded_by([&](unsigned char* to, std::size_t room) {
            return meshopt_encodeVertexBufferLevel(to, room, filtered.data(), 3, stride, 2, extension[0] == 'K');
        });
        const std::string view = add_meshopt_view(
            file, extension, bytes,
            "'mode':'ATTRIBUTES','count':3,'byteStride':" + std::to_string(stride) + ",'filter':'" + filter + "'");
        return file.add_accessor("'count':3,'type':'VEC4','bufferView':" + view +
                                 ",'componentType':" + std::to_string(component));
    };
    const auto tangents = [&](const std::string& accessor) {
        return listed(first_primitive(must(file.load(one_mesh(",'TANGENT':" + accessor)))).tangents);
    };
    const float* source = &values[0].x;
    for (const std::string& accessor : {
             add_filtered("NONE", 5126, 16, [&](void* to) { std::memcpy(to, source, 48); }),
             add_filtered("OCTAHEDRAL", 5122, 8, [&](void* to) { meshopt_encodeFilterOct(to, 3, 8, 16, source); }),
             add_filtered("COLOR", 5123, 8, [&](void* to) { meshopt_encodeFilterColor(to, 3, 8, 16, source); }),
             add_filtered("EXPONENTIAL", 5126, 16,
                          [&](void* to) { meshopt_encodeFilterExp(to, 3, 16, 20, source, meshopt_EncodeExpSeparate); }),
         }) {
        for (int i = 0; i < 3; ++i) CHECK(near(tangents(accessor)[i], values[i], 1e-3F));
    }
    const std::vector<Vector4> turns(3, Vector4(0, 0.6F, 0, 0.8F));
    const std::string quaternions =
        add_filtered("QUATERNION", 5122, 8, [&](void* to) { meshopt_encodeFilterQuat(to, 3, 8, 16, &turns[0].x); });
    CHECK(near(tangents(quaternions)[2], turns[2], 1e-3F));

    const std::vector<unsigned> indices{0, 1, 2};
    const auto load_indices = [&](const std::string& bytes, const std::string& members) {
        const std::string accessor = file.add_accessor("'count':3,'type':'SCALAR','componentType':5123,'bufferView':" +
                                                       add_meshopt_view(file, extension, bytes, members));
        return file.load(one_mesh("", ",'indices':" + accessor));
    };
    const std::string list =
        encoded_by([&](auto... to) { return meshopt_encodeIndexBuffer(to..., indices.data(), 3); });
    const std::string sequence =
        encoded_by([&](auto... to) { return meshopt_encodeIndexSequence(to..., indices.data(), 3); });
    const std::string three = ",'count':3,'byteStride':2";
    CHECK(listed(first_primitive(must(load_indices(list, "'mode':'TRIANGLES'" + three))).indices) == indices);
    CHECK(listed(first_primitive(must(load_indices(sequence, "'mode':'INDICES'" + three))).indices) == indices);
    check_refused(load_indices(list.substr(0, 5), "'mode':'TRIANGLES'" + three), {extension, "truncated or corrupt"});
    check_refused(load_indices(list, "'mode':'TRIANGLES','count':3,'byteStride':3"), {extension, "stride of 3"});
    check_refused(load_indices(list, "'mode':'ATTRIBUTES','count':4e9,'byteStride':256"), {extension, "limit"});
}

}  // namespace
}  // namespace lanewise::test
