// Broken and hostile glTF gets an error that names the place.

#include "formats/scene/gltf_file.hpp"

#include <random>

namespace lanewise::test {
namespace {

std::string many(const std::string& element, std::size_t count) {
    return GltfFile::array_of(std::vector(count, element));
}

TEST_CASE("an index out of range is refused by its place") {
    GltfFile file;
    file.add<std::uint16_t>("SCALAR", {0, 3, 2});
    file.add<std::uint8_t>("VEC4", {0, 0, 0, 0, 2, 0, 0, 0, 0, 0, 0, 0});
    file.add<float>("VEC4", std::vector<float>(12, 0.25F));
    for (const auto& [members, place] : std::vector<std::pair<std::string, std::string>>{
             {one_mesh("", ",'indices':1"), "'meshes[0].primitives[0].indices' has 3 as element 1"},
             {one_mesh("", ",'indices':9"), "'meshes[0].primitives[0].indices' is 9"},
             {one_mesh("", ",'indices':-1"), "'meshes[0].primitives[0].indices' is -1"},
             {one_mesh("", ",'material':0"), "'meshes[0].primitives[0].material' is 0"},
             {one_mesh("", ",'mode':7"), "'meshes[0].primitives[0].mode' is 7"},
             {"'nodes':[{},{'mesh':0}]", "'nodes[1].mesh' is 0"},
             {"'nodes':[{'children':[1]}]", "'nodes[0].children[0]' is 1"},
             {"'nodes':[{'camera':0}]", "'nodes[0].camera' is 0"},
             {"'scenes':[{'nodes':[0]}]", "'scenes[0].nodes[0]' is 0"},
             {"'scenes':[{}],'scene':1", "'scene' is 1"},
             {"'skins':[{'joints':[4]}]", "'skins[0].joints[0]' is 4"},
             {"'materials':[{'normalTexture':{'index':0}}]", "'materials[0].normalTexture.index' is 0"},
             {one_texture("'bufferView':8"), "'images[0].bufferView' is 8"},
             {one_mesh(",'JOINTS_0':2,'WEIGHTS_0':3") + ",'nodes':[{'mesh':0,'skin':0}],'skins':[{'joints':[0]}]",
              "'nodes[0].skin' is 0, a skin of 1 joints, but meshes[0] uses joint 2"},
         }) {
        check_refused(file.load(members), {"a.glb: " + place});
    }
}

TEST_CASE("an accessor that does not fit its bytes or its use is refused") {
    const auto load = [](const std::string& accessor, const std::string& view = "") {
        GltfFile file;
        file.add_view(packed(0U, 5U), view);
        file.add_accessor("'componentType':5126,'type':'VEC3'," + accessor);
        return file.load(one_mesh(",'NORMAL':1"));
    };
    check_refused(load("'bufferView':0,'count':4"), {"'accessors[1]' has a count of 4", "bufferViews[0] has 36"});
    check_refused(load("'bufferView':0,'count':3,'byteOffset':18446744073709551612"), {"'accessors[1]'"});
    check_refused(load("'bufferView':0,'count':1e30"), {"'accessors[1].count'"});
    check_refused(load("'bufferView':1,'count':3", ",'byteLength':999"), {"'bufferViews[1]' takes 999 bytes"});
    check_refused(load("'bufferView':1,'count':3", ",'byteStride':4"), {"'accessors[1]'", "stride of 4"});
    check_refused(load("'bufferView':0,'count':2"), {"attributes.NORMAL' is 1", "has 3 positions"});
    check_refused(load("'count':3,'type':'VEC2'"), {"attributes.NORMAL' is 1", "needs 3"});
    check_refused(load("'count':3,'componentType':5124"), {"'accessors[1].componentType' is 5124"});
    check_refused(load("'count':3,'sparse':{'count':2,'indices':{'bufferView':1,'componentType':5125},"
                       "'values':{'bufferView':0}}"),
                  {"'accessors[1].sparse.indices' holds 5"});
}

TEST_CASE("nodes that do not form trees are refused") {
    const GltfFile file;
    check_refused(file.load("'nodes':[{'children':[0]}]"), {"a.glb: 'nodes[0].children[0]'", "cycle"});
    check_refused(file.load("'nodes':[{},{'children':[2]},{'children':[0,1]}]"), {"a.glb: 'nodes[", "cycle"});
    check_refused(file.load("'nodes':[{'children':[1]},{'children':[2]},{'children':[1]}]"),
                  {"'nodes[2].children[0]' is 1", "cycle"});
    check_refused(file.load("'nodes':[{'children':[1,1]},{}]"), {"'nodes[0].children[1]' is 1"});
}

TEST_CASE("numbers that are not finite are refused") {
    GltfFile file;
    file.add<float>("VEC3", {0, 0, 0, 0, NAN, 0, 0, 0, 0});
    file.add<float>("VEC2", {0, 0, 0, 0, 0, -INFINITY});
    check_refused(file.load(one_mesh(",'NORMAL':1")), {"primitives[0].attributes.NORMAL'", "element 1 holds a NaN"});
    check_refused(file.load(one_mesh(",'TEXCOORD_0':2")), {"TEXCOORD_0'", "element 2 holds an infinity"});
    check_refused(file.load("'nodes':[{'scale':[1,1e39,1]}]"), {"'nodes[0].scale[1]'"});
    check_refused(file.load("\n'nodes':[{'scale':[1,NaN,1]}]"), {"line 2, column 22"});
    check_refused(file.load("'nodes':[{'scale':[1e30,1,1],'children':[1]},{'scale':[1e30,1,1]}]"),
                  {"'nodes[1]'", "overflows"});
}

TEST_CASE("keys that fall, or do not match their values, are refused") {
    GltfFile file;
    file.add<float>("SCALAR", {0, 2, 1});
    file.add<float>("SCALAR", {0, 1, 2});
    const auto clip = [](const std::string& sampler) {
        return "'nodes':[{}],'animations':[{'channels':[{'sampler':0,'target':{'node':0,'path':'scale'}}],"
               "'samplers':[{'output':0," +
               sampler + "}]}]";
    };
    check_refused(file.load(clip("'input':1")), {"'animations[0].samplers[0].input'", "from 2 to 1 at key 2"});
    check_refused(file.load(clip("'input':2,'interpolation':'CUBICSPLINE'")), {"samplers[0].output'", "3 keys need 9"});
}

TEST_CASE("a small file cannot ask for much memory") {
    GltfFile file;
    SECTION("by an accessor of zeros") {
        file.accessors[0] = "{'componentType':5126,'type':'VEC3','count':300000000}";
        check_refused(file.load(one_mesh()), {"'accessors[0]' would decode to 3600000000 bytes", "limit"});
    }
    SECTION("by many accessors over the same bytes") {
        file.add<float>("VEC3", std::vector<float>(30'000));
        std::vector<std::string> primitives;
        for (int i = 0; i < 100; ++i) {
            file.accessors.push_back(file.accessors[1]);
            primitives.push_back("{'attributes':{'POSITION':" + std::to_string(i + 2) + "}}");
        }
        const std::string meshes = "'meshes':[{'primitives':" + GltfFile::array_of(primitives) + "}]";
        check_refused(file.load(meshes, {.max_bytes = 1 << 20}), {"'accessors[9]'", "limit for a scene is 1048576"});
    }
    SECTION("by instances") {
        file.add_accessor("'componentType':5126,'type':'VEC3','count':5000000");
        check_refused(file.load(one_mesh() + ",'nodes':[{'mesh':0,'extensions':{'EXT_mesh_gpu_instancing':{"
                                             "'attributes':{'SCALE':1}}}}]"),
                      {"'nodes[0].extensions.EXT_mesh_gpu_instancing.attributes' would decode", "limit"});
    }
    SECTION("by empty objects") {
        check_refused(file.load("'materials':" + many("{}", 5000), {.max_bytes = 1 << 20}), {"'materials' would"});
    }
    SECTION("by images") {
        file.add_view(characters_of(must(encode_png({600, 600, PixelType::rgba8, std::vector<std::byte>(1'440'000)}))));
        check_refused(file.load(one_texture("'bufferView':1"), {.max_bytes = 1 << 20}), {"'images[0]' would"});
    }
}

TEST_CASE("a small file cannot ask for much drawing") {
    GltfFile file;
    const std::string nodes = ",'nodes':" + many("{'mesh':0}", 10'000);
    check_refused(file.load("'meshes':[{'primitives':" + many("{'attributes':{'POSITION':0}}", 2000) + "}]" + nodes),
                  {"'nodes[8388]' brings the primitives drawn to 16778000"});
    file.add_accessor("'componentType':5125,'type':'SCALAR','count':3000000");
    check_refused(file.load(one_mesh("", ",'indices':1") + nodes), {"'nodes[2863]' brings the vertices drawn"});
}

TEST_CASE("files of other kinds and versions are refused as what they are") {
    const auto load = [](const std::string& text) { return load_scene(bytes_of(requoted(text)), "a"); };
    check_refused(load(""), {"a: the file is empty"});
    check_refused(load("{'name':1}"), {"not glTF"});
    check_refused(load("{'asset':{'version':'1.0'}}"), {"'asset.version' is \"1.0\""});
    check_refused(load("glTF" + packed(1U, 12U)), {"GLB version 1"});
    check_refused(load("version https://git-lfs.github.com/spec/v1"), {"Git LFS"});
    check_refused(load_scene(bytes_of(one_pixel_png(0)), "a"), {"PNG image, not a scene"});
    check_refused(load("{'extras':" + std::string(1000, '[') + std::string(1000, ']') + "}"), {"nests too deep"});
}

TEST_CASE("every truncation is refused, and every corruption is refused or can be posed") {
    GltfFile file;
    file.add<std::uint8_t>("SCALAR", {0, 1, 2});
    file.add<float>("SCALAR", {0, 1, 2});
    file.add<std::uint8_t>("VEC4", std::vector<std::uint8_t>(12, 1));
    file.add_view(one_pixel_png(1));
    const std::string whole = file.glb(
        one_mesh(",'JOINTS_0':3,'WEIGHTS_0':3", ",'indices':1,'material':0,'targets':[{'POSITION':0}]") + "," +
        one_texture("'bufferView':4") +
        ",'nodes':[{'children':[1,2]},{'mesh':0,'skin':0},{}],'skins':[{'joints':[0,2]}],'animations':[{"
        "'samplers':[{'input':2,'output':2}],'channels':[{'sampler':0,'target':{'node':1,'path':'weights'}}]}]");
    must(load_scene(bytes_of(whole), "a.glb"));
    for (std::size_t size = 0; size < whole.size(); ++size) {
        REQUIRE(error_of(load_scene(bytes_of(whole.substr(0, size)), "a.glb")).message().starts_with("a.glb: "));
    }
    std::mt19937 random(1);
    for (int round = 0; round < 5000; ++round) {
        std::string bytes = whole;
        for (int edit = 0; edit <= round % 3; ++edit) {
            const std::size_t at = random() % bytes.size();
            // Changing a digit keeps the JSON whole, and so reaches further.
            if (round % 2 == 0) {
                bytes[at] = static_cast<char>(random());
            } else if (const std::size_t digit = bytes.find_first_of("0123456789", at); digit != bytes.npos) {
                bytes[digit] = static_cast<char>('0' + random() % 10);
            }
        }
        const Result<Scene> scene = load_scene(bytes_of(bytes), "a.glb");
        if (!scene) {
            REQUIRE(scene.error().message().starts_with("a.glb: "));
            continue;
        }
        Pose pose = must(Pose::create(*scene));
        if (!scene->clips.empty()) must(pose.sample(0, 0.5F));
        if (pose.triangle_count() > 0) REQUIRE(!pose.bounds().empty());
    }
}

}  // namespace
}  // namespace lanewise::test
