#include "formats/scene/tangents.hpp"

#include "formats/scene/gltf_file.hpp"
#include "support/shared_data.hpp"

namespace lanewise::test::tangents {
namespace {

TEST_CASE("generated tangents are those that Blender's MikkTSpace exported") {
    const Scene scene =
        must(load_scene(shared_path("data/gltf/NormalTangentMirrorTest/glTF-Binary/NormalTangentMirrorTest.glb")));
    const Primitive& exported = first_primitive(scene);
    Primitive bare = exported;
    bare.tangents = {};
    const Primitive made = formats::with_tangents(bare, 0);
    REQUIRE(made.indices.size() == exported.indices.size());
    float worst = 0;
    std::size_t mirrored = 0;
    for (std::size_t corner = 0; corner < made.indices.size(); ++corner) {
        const Vector4 tangent = made.tangents[made.indices[corner]];
        worst = std::max(worst, glm::distance(tangent, exported.tangents[exported.indices[corner]]));
        mirrored += tangent.w < 0 ? 1 : 0;
    }
    CHECK(worst < 1e-3);
    CHECK((mirrored > 0 && mirrored < made.indices.size()));
}

TEST_CASE("a vertex on a mirror's seam is doubled with all that it has") {
    const Primitive wings{
        .mode = PrimitiveMode::triangle_fan,
        .positions = std::vector<Vector3>{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {-1, 0, 0}},
        .normals = std::vector<Vector3>(4, {0, 0, 1}),
        .uvs = {std::vector<Vector2>{{0, 1}, {1, 1}, {0, 0}, {1, 1}}},
        .targets = {{.positions = std::vector<Vector3>{{0, 0, 0}, {2, 0, 0}, {0, 2, 0}, {-2, 0, 0}}}},
    };
    const Primitive made = formats::with_tangents(wings, 0);
    REQUIRE((made.positions.size() == 6 && made.indices.size() == 6));
    for (std::size_t corner = 0; corner < 6; ++corner) {
        const std::uint32_t vertex = made.indices[corner];
        CHECK(made.tangents[vertex] == (corner < 3 ? Vector4(1, 0, 0, 1) : Vector4(-1, 0, 0, -1)));
        CHECK(made.targets[0].positions[vertex] == made.positions[vertex] * 2.F);
    }
}

TEST_CASE("a triangle with no area in the texture still gets a tangent across its normal") {
    const Primitive flat{.positions = std::vector<Vector3>{{0, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                         .normals = std::vector<Vector3>(3, {1, 0, 0}),
                         .uvs = {std::vector<Vector2>(3, Vector2(0))}};
    const Primitive made = formats::with_tangents(flat, 0);
    REQUIRE(made.tangents.size() == 3);
    for (const Vector4& tangent : made.tangents) CHECK((glm::length(Vector3(tangent)) == 1 && tangent.x == 0));
}

}  // namespace
}  // namespace lanewise::test::tangents
