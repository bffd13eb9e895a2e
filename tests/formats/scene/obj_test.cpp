// OBJ's geometry: its syntax, its faces, and what is refused.

#include "formats/scene/gltf_file.hpp"
#include "message/message.hpp"
#include "support/shared_data.hpp"
#include "support/temporary_folder.hpp"

#include <tiny_obj_loader.h>

#include <numbers>
#include <random>

namespace lanewise::test::obj {
namespace {

using Points = std::vector<Vector3>;

const std::string square = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n";

Result<Scene> load(const std::string& contents) { return load_scene(bytes_of(contents), "a.obj"); }

/// An attribute at each corner in turn.
template <class T>
std::vector<T> at_corners(const Primitive& part, const SharedArray<T>& values) {
    std::vector<T> found;
    for (const std::uint32_t index : part.indices) found.push_back(values[index]);
    return found;
}

Points corners_of(const Scene& scene) {
    Points all;
    for (const Mesh& mesh : scene.meshes) {
        for (const Primitive& part : mesh.primitives) all.append_range(at_corners(part, part.positions));
    }
    return all;
}

glm::dvec3 area_of(const Points& polygon) {
    glm::dvec3 sum(0);
    for (std::size_t i = 0; i < polygon.size(); ++i) {
        sum += glm::cross(glm::dvec3(polygon[i]), glm::dvec3(polygon[(i + 1) % polygon.size()]));
    }
    return sum / 2.0;
}

/// Triangles that overlap, or spill out of a concave face, make this larger than the face.
double surface_of(const Points& corners) {
    double sum = 0;
    for (std::size_t i = 0; i < corners.size(); i += 3) {
        sum += glm::length(area_of({corners[i], corners[i + 1], corners[i + 2]}));
    }
    return sum;
}

std::string face_of(const Points& polygon) {
    std::string vertices;
    std::string face = "f";
    for (std::size_t i = 0; i < polygon.size(); ++i) {
        vertices += text("v {} {} {}\n", polygon[i].x, polygon[i].y, polygon[i].z);
        face += text(" {}", i + 1);
    }
    return vertices + face + "\n";
}

TEST_CASE("each sample OBJ has the faces that tinyobjloader reads") {
    for (const char* name : {"ConcavePolygon/concave_polygon.obj", "CornellBox/CornellBox-Original.obj",
                             "KayKitBarrel/Barrel_A.obj", "Spider/spider.obj", "WallHole/wallhole.obj"}) {
        INFO(name);
        const std::filesystem::path path = shared_path("data/obj") / name;
        // tinyobjloader does not join lines.
        std::string joined = read_file(path);
        std::erase(joined, '\r');
        for (std::size_t at = 0; (at = joined.find("\\\n")) != joined.npos;) joined.replace(at, 2, " ");
        tinyobj::ObjReaderConfig whole_faces;
        whole_faces.triangulate = false;
        tinyobj::ObjReader reader;
        REQUIRE(reader.ParseFromString(joined, "", whole_faces));
        double surface = 0;
        std::size_t triangles = 0;
        for (const tinyobj::shape_t& shape : reader.GetShapes()) {
            const tinyobj::index_t* corner = shape.mesh.indices.data();
            for (const std::size_t size : shape.mesh.num_face_vertices) {
                Points polygon;
                for (; polygon.size() < size; ++corner) {
                    const float* at = &reader.GetAttrib().vertices[std::size_t{3} * corner->vertex_index];
                    polygon.emplace_back(at[0], at[1], at[2]);
                }
                surface += glm::length(area_of(polygon));
                triangles += size - 2;
            }
        }
        const Scene scene = must(load_scene(path));
        CHECK(must(Pose::create(scene)).triangle_count() == triangles);
        CHECK(std::abs(surface_of(corners_of(scene)) / surface - 1) < 1e-3);
        CHECK(scene.warnings.size() == (path.stem() == "wallhole" ? 1 : 0));
    }
}

TEST_CASE("an OBJ is the same however a tool spells it") {
    const Points expected{{0, 0, 0}, {1, 0, 0}, {1, 0.5F, 0}};
    for (const std::string contents : {
             "v 0 0 0\nv 1 0 0\nv 1 0.5 0\nf 1 2 3\n",
             "\xEF\xBB\xBFv 0 0 0\r\nv 1 0 0\r\nv 1 0.5 0\r\nf 1 2 3",
             "# from C:\\\rv 0 0 0\rv 1 0 0\r\rv 1 .5 0\rf -3 -2 -1\r\x1A",
             "o 模型 é\n\tv\t0e0  -0 1e-60\nv +1.0E+00 0 0 1\nv 1. 5e-1 0 # last\nf 1 2 3 # face\n",
             "v 0 0 \\\n0\nv 1 0 0\nv 1 0.5 0\nf 1 \\ \r\n2\\\n3\n",
             "f 1/1/1 2/2/2 3/3/3\nv 0 0 0\nv 1 0 0\nv 1 0.5 0\n",
             "v 9 9 9\nv 0 0 0\nv 1 0 0\nv 1 0.5 0\nvn -1.#IND nan 0\nf -3//1 -2//1 -1//1\nv 9 9 9\n",
         }) {
        INFO(contents);
        const Scene scene = must(load(contents));
        CHECK(corners_of(scene) == expected);
        CHECK(first_primitive(scene).normals.empty());
        CHECK(scene.warnings.empty());
    }
}

TEST_CASE("corners that agree are one vertex, and v counts from the top") {
    const Scene scene =
        must(load(square + "vt 0 0\nvt 1 0.25 0\nvt 1\nvn 0 0 2\nf 1/1/1 2/2/1 3/3/1\nf 1/1/1 3/2/1 4/1/1\n"));
    const Primitive& part = first_primitive(scene);
    CHECK(part.positions.size() == 5);
    CHECK(at_corners(part, part.uvs.at(0)) ==
          std::vector<Vector2>{{0, 1}, {1, 0.75F}, {1, 1}, {0, 1}, {1, 0.75F}, {0, 1}});
    CHECK(at_corners(part, part.normals) == Points(6, {0, 0, 1}));
    CHECK(part.bounds.max == Vector3(1, 1, 0));
}

TEST_CASE("faces of one smoothing group share normals") {
    const auto roof = [](const std::string& first, const std::string& second) {
        return must(load("v 0 1 0\nv 0 1 1\nv 1 0 0\nv -1 0 0\ns " + first + "\nf 1 2 3\ns " + second + "\nf 2 1 4\n"));
    };
    CHECK(first_primitive(roof("off", "0")).normals.empty());
    CHECK(first_primitive(roof("1", "on")).normals[0] == Vector3(0, 1, 0));
    const Scene creased = roof("1", "2");
    REQUIRE(first_primitive(creased).normals.size() == 6);
    CHECK(glm::distance(first_primitive(creased).normals[0], glm::normalize(Vector3(1, 1, 0))) < 1e-6);
}

TEST_CASE("vertex colours are sRGB, up to 1 or to 255, and vertices alone are a cloud of points") {
    for (const char* contents : {"v 0 0 0 1 0.5 0\nv 1 0 0\n", "v 0 0 0 255 127.5 0\nv 1 0 0\n"}) {
        const Scene scene = must(load(contents));
        const Primitive& part = first_primitive(scene);
        CHECK(part.mode == PrimitiveMode::points);
        CHECK(glm::distance(part.colours[0], Vector4(1, 0.21404F, 0, 1)) < 1e-4);
        CHECK(part.colours[1] == Vector4(1));
        CHECK(scene.materials.at(0).base_colour == Vector4(1));
    }
}

TEST_CASE("objects and groups are meshes, with a primitive for each material and mode") {
    const Scene scene = must(load(square + "o a\nusemtl x\nf 1 2 3\nusemtl y\nf 1 2 3\ng b\nl 1 2 3\np 4\n"
                                           "o a\nusemtl x\nf 1 3 4\ncurv 0 1 1 2\ncurv 0 1 2 3\nf 1 2\n"));
    REQUIRE(scene.meshes.size() == 2);
    CHECK(scene.nodes.at(1).name == "b");
    CHECK(scene.meshes[0].primitives.at(0).triangle_count() == 2);
    CHECK(scene.meshes[0].primitives.at(1).material == 1);
    CHECK(scene.meshes[1].primitives.at(0).mode == PrimitiveMode::points);
    CHECK(scene.meshes[1].primitives.at(1).indices.size() == 4);
    // The curves, the face with two corners, and the two materials.
    CHECK(scene.warnings.size() == 4);
}

TEST_CASE("a concave face is covered exactly, whichever way it lies") {
    std::mt19937 random(5);
    const auto between = [&](float low, float high) { return std::uniform_real_distribution(low, high)(random); };
    for (int trial = 0; trial < 200; ++trial) {
        const Quaternion turn = rotation_about({between(-1, 1), between(-1, 1), 1}, between(0, 7));
        const Quaternion tilt = rotation_about({1, 0, 0}, between(0, 7));
        Points star(4 + random() % 40);
        for (std::size_t i = 0; i < star.size(); ++i) {
            const float angle = 2 * std::numbers::pi_v<float> * static_cast<float>(i) / static_cast<float>(star.size());
            star[i] = tilt * turn * (Vector3(std::cos(angle), std::sin(angle), 0) * between(0.1F, 1));
        }
        const Points corners = corners_of(must(load(face_of(star))));
        REQUIRE(corners.size() == 3 * (star.size() - 2));
        CHECK(std::abs(surface_of(corners) / glm::length(area_of(star)) - 1) < 1e-4);
        CHECK(glm::dot(area_of({corners[0], corners[1], corners[2]}), area_of(star)) > 0);
    }
    const Points frame{{0, 0, 0}, {2, 0, 0}, {4, 0, 0}, {4, 4, 0}, {0, 4, 0}, {0, 0, 0},
                       {1, 1, 0}, {1, 3, 0}, {3, 3, 0}, {3, 1, 0}, {1, 1, 0}};
    CHECK(surface_of(corners_of(must(load(face_of(frame))))) == 12);
    CHECK(corners_of(must(load(face_of(Points(9, Vector3(1)))))).size() == 21);
}

TEST_CASE("a bad OBJ is refused with its line") {
    check_refused(load(square + "f 1 2 5\n"), {"a.obj:5", "index 5", "4 vertices"});
    check_refused(load(square + "f 0 1 2\n"), {"a.obj:5", "index 0"});
    check_refused(load("v 0 0 0\nf -1 -2 -1\n" + square), {"a.obj:2", "-2", "1 vertices before"});
    check_refused(load(square + "vt 0 0\nf 1/1 2/2 3/1\n"), {"a.obj:6", "1 texture coordinates"});
    check_refused(load(square + "f 1 2 99999999999999999999\n"), {"a.obj:5", "not a corner"});
    check_refused(load(square + "f 1 2 3.5\n"), {"\"3.5\" is not a corner"});
    check_refused(load(square + "f 1 2 3\nf 1 3"), {"a.obj:6", "truncated"});
    check_refused(load(square + "v 1 2"), {"a.obj:5", "3 numbers", "truncated"});
    check_refused(load("v 0,5 1 2\n"), {"a.obj:1", "\"0,5\"", "decimal point"});
    check_refused(load("v 1e39 0 0\n"), {"a.obj:1", "not finite"});
    check_refused(load("o nothing\n"), {"no vertices"});
    check_refused(load("newmtl red\n"), {"MTL"});
    check_refused(load(std::string("\xFF\xFEv\0", 4)), {"UTF-16"});
    check_refused(load_scene(bytes_of(square + "f 1 2 3 4\n"), "a.obj", std::nullopt, {.max_bytes = 64}), {"a.obj:5"});
}

}  // namespace
}  // namespace lanewise::test::obj
