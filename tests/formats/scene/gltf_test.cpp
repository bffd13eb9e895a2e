// What well-formed glTF means, and what exporters write that must be taken too.

#include "formats/scene/gltf_file.hpp"

#include <catch2/generators/catch_generators.hpp>

namespace lanewise::test {
namespace {

using Indices = std::vector<std::uint32_t>;

TEST_CASE("integer attributes are normalised by their own type") {
    GltfFile file;
    file.add<std::uint16_t>("VEC3", {65535, 0, 13107, 0, 0, 0, 0, 0, 0}, GENERATE(",'normalized':true", ""));
    file.add<std::int8_t>("VEC3", {-128, -127, 127, 0, 0, 0, 0, 0, 0}, ",'normalized':true");
    file.add<std::uint8_t>("VEC2", {255, 51, 0, 0, 0, 0}, ",'normalized':true");
    file.add<std::int16_t>("VEC2", {-300, 7, 0, 0, 0, 0});
    const Scene scene = must(file.load(one_mesh(",'COLOR_0':1,'NORMAL':2,'TEXCOORD_0':3,'TEXCOORD_2':4")));
    const Primitive& part = first_primitive(scene);
    CHECK(part.colours[0] == Vector4(1, 0, 0.2F, 1));
    CHECK(part.normals[0] == Vector3(-1, -1, 1));
    REQUIRE(part.uvs.size() == 3);
    CHECK(part.uvs[0][0] == Vector2(1, 0.2F));
    CHECK(part.uvs[1].empty());
    CHECK(part.uvs[2][0] == Vector2(-300, 7));
}

TEST_CASE("an interleaved accessor may end at its view's last byte") {
    GltfFile file;
    file.add_view(packed(9.F, 1.F, 2.F, 9.F, 3.F, 4.F, 9.F, 5.F, 6.F), ",'byteStride':12");
    file.add_accessor("'bufferView':1,'byteOffset':4,'componentType':5126,'type':'VEC2','count':3");
    const Scene scene = must(file.load(one_mesh(",'TEXCOORD_0':1")));
    CHECK(listed(first_primitive(scene).uvs[0]) == std::vector<Vector2>{{1, 2}, {3, 4}, {5, 6}});
}

TEST_CASE("a morph accessor with no buffer view is zeros, then its sparse values") {
    GltfFile file;
    file.add_view(packed(std::uint8_t{2}));
    file.add_view(packed(0.F, 0.F, 4.F));
    const std::string zeros = "'componentType':5126,'type':'VEC3','count':3";
    file.add_accessor(
        zeros + ",'sparse':{'count':1,'indices':{'bufferView':1,'componentType':5121},'values':{'bufferView':2}}");
    file.add_accessor(zeros);
    const Scene scene = must(file.load(one_mesh("", ",'targets':[{'POSITION':1},{'POSITION':2}]") +
                                       ",'nodes':[{'mesh':0,'weights':[0.5,1]}]"));
    const Primitive& part = first_primitive(scene);
    CHECK(listed(part.targets.at(0).positions) == std::vector<Vector3>{{0, 0, 0}, {0, 0, 0}, {0, 0, 4}});
    CHECK(listed(part.targets.at(1).positions) == std::vector<Vector3>(3, Vector3(0)));
    CHECK(scene.meshes[0].weights == std::vector<float>{0, 0});
    CHECK(must(Pose::create(scene)).bounds().max == Vector3(1, 1, 2));
}

TEST_CASE("strips, loops and fans become the lists that the specification gives") {
    GltfFile file;
    file.add<float>("VEC3", std::vector<float>(15));
    file.add<std::uint8_t>("SCALAR", {4, 3, 2, 1, 0});
    const auto primitive = [&](int mode, const std::string& indices = "") {
        const std::string meshes = replaced(one_mesh("", ",'mode':" + std::to_string(mode) + indices), ":0", ":1");
        return first_primitive(must(file.load(meshes)));
    };
    CHECK(listed(primitive(2).as_list().indices) == Indices{0, 1, 1, 2, 2, 3, 3, 4, 4, 0});
    CHECK(listed(primitive(3, ",'indices':2").as_list().indices) == Indices{4, 3, 3, 2, 2, 1, 1, 0});
    CHECK(listed(primitive(5).as_list().indices) == Indices{0, 1, 2, 1, 3, 2, 2, 3, 4});
    CHECK(listed(primitive(6).as_list().indices) == Indices{1, 2, 0, 2, 3, 0, 3, 4, 0});
    for (int mode = 0; mode <= 6; ++mode) {
        CHECK(primitive(mode).triangle_count() == (mode < 4 ? 0 : mode == 4 ? 1 : 3));
        CHECK(primitive(mode).as_list().triangle_count() == primitive(mode).triangle_count());
    }
}

TEST_CASE("skin weights are made to sum to 1 over all their sets") {
    GltfFile file;
    file.add<std::uint8_t>("VEC4", {0, 1, 255, 255, 1, 0, 0, 0, 1, 0, 0, 0});
    file.add<float>("VEC4", {1, 2, 0, 0, 0, 0, 0, 0, 0.25F, -1, 0, 0});
    file.add<float>("VEC4", {1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0});
    const Scene scene = must(file.load(one_mesh(",'JOINTS_0':1,'WEIGHTS_0':2,'JOINTS_1':1,'WEIGHTS_1':3") +
                                       ",'nodes':[{'mesh':0,'skin':0},{},{}],'skins':[{'joints':[1,2]}]"));
    const std::vector<JointSet>& sets = first_primitive(scene).joint_sets;
    REQUIRE(sets.size() == 2);
    CHECK(listed(sets[0].weights) == std::vector<Vector4>{{0.25F, 0.5F, 0, 0}, {1, 0, 0, 0}, {1, 0, 0, 0}});
    CHECK(listed(sets[1].weights) == std::vector<Vector4>{{0.25F, 0, 0, 0}, Vector4(0), Vector4(0)});
    CHECK(sets[0].joints[0] == std::array<std::uint16_t, 4>{0, 1, 0, 0});
}

TEST_CASE("a skinned mesh is placed by its joints, and its node's transform is ignored") {
    GltfFile file;
    file.add<std::uint8_t>("VEC4", std::vector<std::uint8_t>(12));
    file.add<float>("VEC4", {1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0});
    file.add<float>("MAT4", {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -1, 0, 1});
    const Scene scene = must(file.load(one_mesh(",'JOINTS_0':1,'WEIGHTS_0':2") +
                                       ",'nodes':[{'mesh':0,'skin':0,'translation':[100,0,0]},{'scale':[2,2,2]}],"
                                       "'skins':[{'joints':[1],'inverseBindMatrices':3}],'scenes':[{'nodes':[0]}]"));
    const Bounds bounds = must(Pose::create(scene)).bounds();
    CHECK(bounds.min == Vector3(0, -2, 0));
    CHECK(bounds.max == Vector3(2, 0, 0));
}

TEST_CASE("a mirrored node says so, and two mirrors cancel") {
    const Scene scene =
        must(GltfFile().load("'nodes':[{'scale':[1,-1,1],'children':[1,2]},{},"
                             "{'matrix':[-1,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,0,1]}]"));
    const Pose pose = must(Pose::create(scene));
    CHECK(mirrors(pose.world_matrices()[0]));
    CHECK(mirrors(pose.world_matrices()[1]));
    CHECK(!mirrors(pose.world_matrices()[2]));
}

TEST_CASE("triangles count each use and instance in the chosen scene") {
    GltfFile file;
    file.add<float>("VEC3", {0, 0, 0, 0, 0, 5});
    file.add<std::int8_t>("VEC4", {0, 0, 0, 127, 0, 0, 127, 0}, ",'normalized':true");
    const Scene scene = must(
        file.load(one_mesh() + ",'nodes':[{'mesh':0},{'mesh':0,'children':[2]},{'mesh':0,'scale':[2,2,2],'extensions':{"
                               "'EXT_mesh_gpu_instancing':{'attributes':{'TRANSLATION':1,'ROTATION':2}}}}],"
                               "'scenes':[{'nodes':[0]},{'nodes':[1]},{}],'scene':1"));
    const Pose pose = must(Pose::create(scene));
    CHECK(pose.triangle_count() == 3);
    CHECK(near(pose.bounds().min, Vector3(-2, -2, 0)));
    CHECK(near(pose.bounds().max, Vector3(2, 2, 10)));
    CHECK(must(Pose::create(scene, 0)).triangle_count() == 1);
    CHECK(must(Pose::create(scene, 2)).bounds().empty());
    check_refused(Pose::create(scene, 3), {"no stage 3"});
}

TEST_CASE("what a file stores once is loaded once") {
    GltfFile file;
    file.add_view(one_pixel_png(1));
    const Scene scene = must(file.load(
        "'meshes':[{'primitives':[{'attributes':{'POSITION':0}},{'attributes':{'POSITION':0}}]}],"
        "'materials':[{'normalTexture':{'index':0},'emissiveTexture':{'index':1}}],"
        "'textures':[{'source':0},{'source':1}],'images':[{'bufferView':1},{'bufferView':1},{'uri':'unused.png'}]"));
    CHECK(scene.meshes[0].primitives[0].positions.data() == scene.meshes[0].primitives[1].positions.data());
    CHECK(scene.materials[0].normal_texture->image == scene.materials[0].emissive_texture->image);
    CHECK(scene.warnings.empty());
}

TEST_CASE("each member of a material and its extensions is read") {
    GltfFile file;
    file.add_view(one_pixel_png(1));
    const auto texture = [](const std::string& name, int mark, const std::string& members = "") {
        return "'" + name +
               "Texture':{'index':0,'extensions':{'KHR_texture_transform':{'rotation':" + std::to_string(mark) + "}}" +
               members + "}";
    };
    const Scene scene = must(file.load(
        "'images':[{'bufferView':1}],'textures':[{'source':0}],'materials':[{'name':'all','pbrMetallicRoughness':{"
        "'baseColorFactor':[1,2,3,4],'metallicFactor':5,'roughnessFactor':6," +
        texture("baseColor", 1) + "," + texture("metallicRoughness", 2) + "}," + texture("normal", 3, ",'scale':7") +
        "," + texture("occlusion", 4, ",'strength':8") + "," + texture("emissive", 5) +
        ",'emissiveFactor':[9,9,9],'alphaMode':'MASK','alphaCutoff':10,'doubleSided':true,'extensions':{"
        "'KHR_materials_unlit':{},'KHR_materials_emissive_strength':{'emissiveStrength':11},"
        "'KHR_materials_ior':{'ior':12},'KHR_materials_specular':{'specularFactor':13,'specularColorFactor':[14,14,14]"
        "," +
        texture("specular", 6) + "," + texture("specularColor", 7) +
        "},'KHR_materials_clearcoat':{'clearcoatFactor':15,'clearcoatRoughnessFactor':16," + texture("clearcoat", 8) +
        "," + texture("clearcoatRoughness", 9) + "," + texture("clearcoatNormal", 10, ",'scale':17") +
        "},'KHR_materials_sheen':{'sheenColorFactor':[18,18,18],'sheenRoughnessFactor':19," +
        texture("sheenColor", 11) + "," + texture("sheenRoughness", 12) +
        "},'KHR_materials_transmission':{'transmissionFactor':20," + texture("transmission", 13) +
        "},'KHR_materials_volume':{'thicknessFactor':21,'attenuationDistance':22,'attenuationColor':[23,23,23]," +
        texture("thickness", 14) + "}}}]"));
    const Material& m = scene.materials.at(0);
    CHECK((m.name == "all" && m.alpha_mode == AlphaMode::mask && m.double_sided && m.unlit));
    float expected = 0;
    for (const float value : {m.base_colour.r,
                              m.base_colour.g,
                              m.base_colour.b,
                              m.base_colour.a,
                              m.metallic,
                              m.roughness,
                              m.normal_scale,
                              m.occlusion_strength,
                              m.emissive.b,
                              m.alpha_cutoff,
                              m.emissive_strength,
                              m.ior,
                              m.specular,
                              m.specular_colour.b,
                              m.clearcoat,
                              m.clearcoat_roughness,
                              m.clearcoat_normal_scale,
                              m.sheen_colour.b,
                              m.sheen_roughness,
                              m.transmission,
                              m.thickness,
                              m.attenuation_distance,
                              m.attenuation_colour.b}) {
        CHECK(value == ++expected);
    }
    expected = 0;
    for (const auto& use : {m.base_colour_texture, m.metallic_roughness_texture, m.normal_texture, m.occlusion_texture,
                            m.emissive_texture, m.specular_texture, m.specular_colour_texture, m.clearcoat_texture,
                            m.clearcoat_roughness_texture, m.clearcoat_normal_texture, m.sheen_colour_texture,
                            m.sheen_roughness_texture, m.transmission_texture, m.thickness_texture}) {
        CHECK(use.value().rotation == ++expected);
    }
}

TEST_CASE("a texture has its sampler and its transform") {
    GltfFile file;
    file.add_view(one_pixel_png(1));
    const Scene scene = must(file.load(
        "'images':[{'bufferView':1}],'textures':[{'source':0,'sampler':0},{'source':0,'sampler':1}],"
        "'samplers':[{'magFilter':9728,'minFilter':9985,'wrapS':33071,'wrapT':33648},{'minFilter':9728}],"
        "'materials':[{'normalTexture':{'index':1},'emissiveTexture':{'index':0,'texCoord':2,'extensions':{"
        "'KHR_texture_transform':{'offset':[0,1],'rotation':1.57079633,'scale':[0.5,0.25],'texCoord':1}}}}]"));
    using enum TextureSampling::Filter;
    using enum TextureSampling::Wrap;
    const MaterialTexture& texture = scene.materials[0].emissive_texture.value();
    CHECK(texture.sampling == TextureSampling{nearest, linear, nearest, clamp, mirrored_repeat});
    CHECK(scene.materials[0].normal_texture->sampling ==
          TextureSampling{linear, nearest, std::nullopt, repeat, repeat});
    CHECK(texture.uv_set == 1);
    // As in the extension's own example, a quarter turn from the lower left corner stays on the image.
    CHECK(near(texture.uv_matrix() * Vector3(1, 1, 1), Vector3(0.25F, 0.5F, 1)));
}

TEST_CASE("an image's bytes decide its type, and one of no known type is a warning") {
    GltfFile file;
    file.add_view(one_pixel_png(77));
    file.add_view("GIF89a");
    const Scene scene = must(file.load(one_texture("'bufferView':1,'mimeType':'image/jpeg'")));
    CHECK(scene.images.at(0).pixels.at(0) == std::byte{77});
    const Scene unknown = must(file.load(one_texture("'bufferView':2,'mimeType':'image/png'")));
    CHECK(!unknown.materials[0].base_colour_texture);
    CHECK(unknown.warnings.at(0).starts_with("a.glb: 'images[0]': is not a PNG"));
}

TEST_CASE("cameras project to depths from 0 to 1, and lights keep their units") {
    const Scene scene = must(GltfFile().load(
        "'cameras':[{'type':'perspective','perspective':{'yfov':1.57079633,'znear':2}},"
        "{'type':'orthographic','orthographic':{'xmag':6,'ymag':3,'znear':0,'zfar':10}},"
        "{'type':'perspective','perspective':{'yfov':0,'znear':0}}],"
        "'extensions':{'KHR_lights_punctual':{'lights':[{'type':'directional'},{'type':'spot','color':[1,0,0],"
        "'intensity':9,'range':4,'spot':{'innerConeAngle':0.25,'outerConeAngle':0.5}}]}},"
        "'nodes':[{'camera':1,'extensions':{'KHR_lights_punctual':{'light':1}}}]"));
    const auto project = [&](int camera, Vector3 point) {
        const Vector4 clip = scene.cameras[camera].projection(2) * Vector4(point, 1);
        return Vector3(clip) / clip.w;
    };
    CHECK(near(project(0, {4, 2, -2}), Vector3(1, 1, 0)));
    CHECK(near(project(0, {0, 0, -1e7F}), Vector3(0, 0, 1)));
    CHECK(near(project(1, {6, 3, -10}), Vector3(1, 1, 1)));
    CHECK(scene.warnings.at(0).contains("'cameras[2].perspective'"));
    CHECK((scene.nodes[0].camera == 1U && scene.nodes[0].light == 1U));
    CHECK((scene.lights[0].type == Light::Type::directional && std::isinf(scene.lights[0].range)));
    const Light& spot = scene.lights[1];
    CHECK((spot.type == Light::Type::spot && spot.colour == Vector3(1, 0, 0) && spot.intensity == 9));
    CHECK(Vector3(spot.range, spot.inner_cone_angle, spot.outer_cone_angle) == Vector3(4, 0.25F, 0.5F));
}

TEST_CASE("an animated node's matrix is split, so that the rest of it is kept") {
    GltfFile file;
    file.add<float>("SCALAR", {0, 1, 2});
    const Scene scene =
        must(file.load("'nodes':[{'matrix':[0,-2,0,0, -3,0,0,0, 0,0,4,0, "
                       "7,8,9,1]}],'animations':[{'samplers':[{'input':1,'output':0}],"
                       "'channels':[{'sampler':0,'target':{'node':0,'path':'translation'}},{'sampler':0,'target':{'"
                       "path':'pointer'}}]}]"));
    CHECK(scene.clips.at(0).duration == 2);
    Pose pose = must(Pose::create(scene));
    must(pose.sample(0, 0.5F));
    CHECK(near(pose.world_matrices()[0] * Vector4(1), Vector4(-2.5F, -2, 4, 1)));
}

TEST_CASE("an extension that we lack is refused if required, and otherwise a warning") {
    const GltfFile file;
    const Result<Scene> refused = file.load("'extensionsRequired':['KHR_materials_unlit','ACME_one','ACME_two']");
    check_refused(refused, {"a.glb: requires ACME_one and ACME_two,"});
    CHECK(refused.error().kind() == ErrorKind::unsupported);
    const Scene scene = must(file.load("'extensionsUsed':['KHR_materials_unlit','ACME_one']"));
    REQUIRE(scene.warnings.size() == 1);
    CHECK(scene.warnings[0].contains("ACME_one"));
}

TEST_CASE("text as other tools save it gives the same scene") {
    GltfFile file;
    const std::string base64 = "AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA";
    const std::string plain = file.json(one_mesh() + ",'nodes':[{'mesh':0,'name':'caf\\u00e9','scale':[100,0.5,1]}]",
                                        ",'uri':'data:application/octet-stream;base64," + base64 + "'");
    for (const std::string& text : {
             plain,
             "\xEF\xBB\xBF" + plain,
             "\r\n " + replaced(plain, "\"nodes\":[", "\r\n\t\"nodes\"\t:\t[\r\n") + "\r\n",
             replaced(plain, "100,0.5,1", "1E+2,5e-1,1.000e0"),
             replaced(replaced(plain, "\"count\":3", "\"count\":3.0"), "5126", "5.126e3"),
             replaced(plain, "\\u00e9", "é"),
             replaced(plain, "application/octet-stream;base64", "application\\/gltf-buffer;BASE64"),
             replaced(plain, "gD8A", "gD8\\r\\n%41"),
             replaced(plain, "\"mesh\":0", "\"mesh\":0,\"skin\":null,\"extras\":{\"a\":[[]]}"),
         }) {
        INFO(text);
        const Scene scene = must(load_scene(bytes_of(text), "a.gltf"));
        CHECK(scene.nodes.at(0).name == "café");
        CHECK(scene.nodes[0].transform.scale == Vector3(100, 0.5F, 1));
        CHECK(listed(first_primitive(scene).positions) == std::vector<Vector3>{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}});
    }
}

}  // namespace
}  // namespace lanewise::test
