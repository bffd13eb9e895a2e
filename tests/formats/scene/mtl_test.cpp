// MTL's materials, and how their files are found.

#include "formats/scene/gltf_file.hpp"
#include "support/shared_data.hpp"
#include "support/temporary_folder.hpp"

#include <algorithm>
#include <ranges>

namespace lanewise::test::mtl {
namespace {

struct Model : TemporaryFolder {
    /// A triangle whose material has `properties`.
    [[nodiscard]] Scene load(const std::string& properties, const std::string& head = "mtllib a.mtl\nusemtl m\n",
                             const SceneOptions& options = {}) const {
        write("model/a.mtl", "newmtl other\nKd 1 0 0\nnewmtl m\n" + properties + "\n");
        const std::string triangle =
            "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nvn 0 0 1\nf 1/1/1 2/2/1 3/3/1\n";
        return must(load_scene(write("model/a.obj", head + triangle), options));
    }
    [[nodiscard]] Material material(const std::string& properties) const { return load(properties).materials.at(0); }
};

std::string png_of(std::uint8_t red, std::uint8_t green, std::uint8_t blue) {
    const Image pixel{1, 1, PixelType::rgba8, {std::byte{red}, std::byte{green}, std::byte{blue}, std::byte{255}}};
    return characters_of(must(encode_png(pixel)));
}

int channel_of(const Scene& scene, const std::optional<MaterialTexture>& texture, int channel) {
    return texture ? static_cast<int>(scene.images.at(texture->image).pixels.at(channel)) : -1;
}

TEST_CASE("the barrel has the same material in OBJ as in glTF, and the spider finds its five textures") {
    const Scene from_obj = must(load_scene(shared_path("data/obj/KayKitBarrel/Barrel_A.obj")));
    const Material& material = from_obj.materials.at(0);
    const Scene from_gltf = must(load_scene(shared_path("data/gltf/KayKitBarrel/Barrel_A.gltf")));
    CHECK(material.base_colour == from_gltf.materials.at(0).base_colour);
    CHECK(material.metallic == from_gltf.materials[0].metallic);
    CHECK((from_obj.images.at(0).pixels == from_gltf.images.at(0).pixels));
    const Primitive& ours = first_primitive(from_obj);
    const Primitive& theirs = first_primitive(from_gltf);
    std::size_t matched = 0;
    for (std::size_t i = 0; i < ours.positions.size(); ++i) {
        matched += std::ranges::any_of(std::views::iota(0UZ, theirs.positions.size()), [&](std::size_t j) {
            return glm::distance(ours.positions[i], theirs.positions[j]) +
                       glm::distance(ours.uvs[0][i], theirs.uvs[0][j]) <
                   1e-3;
        });
    }
    CHECK(matched == ours.positions.size());

    const Scene spider = must(load_scene(shared_path("data/obj/Spider/spider.obj")));
    CHECK(std::ranges::all_of(spider.materials,
                              [](const Material& each) { return each.base_colour_texture.has_value(); }));
}

TEST_CASE("Phong's numbers become a matt or a glossy dielectric") {
    const Model model;
    const Material glossy = model.material("KD 0.25\n\tNs 810 # shiny\nKs 0.25 0.1 0\nKe 4 2 0\nNi 1.33");
    CHECK(glossy.base_colour == Vector4(0.25F, 0.25F, 0.25F, 1));
    CHECK(std::abs(glossy.roughness - 0.1F) < 1e-6);
    CHECK((glossy.metallic == 0 && glossy.specular == 0.5F && glossy.ior == 1.33F));
    CHECK(glossy.emissive * glossy.emissive_strength == Vector3(4, 2, 0));
    const Material metal = model.material("Ns 810\nPr 0.75\nPm 1");
    CHECK((metal.roughness == 0.75F && metal.metallic == 1));
}

TEST_CASE("d wins over Tr, and a lone Tr 1 is opaque with a warning") {
    const Model model;
    CHECK(model.material("d 0.25\nTr 0.5").base_colour.a == 0.25F);
    CHECK(model.material("Tr 0.5\nd -halo 0.25").base_colour.a == 0.25F);
    CHECK(model.material("Tr 0.25").base_colour.a == 0.75F);
    CHECK(model.material("Tr 0.25").alpha_mode == AlphaMode::blend);
    const Scene lone = model.load("Tr 1");
    CHECK((lone.materials[0].base_colour.a == 1 && lone.materials[0].alpha_mode == AlphaMode::opaque));
    CHECK(lone.warnings.at(0).contains("a.mtl:3"));
}

TEST_CASE("a texture is found however its path and its options are written") {
    const Model model;
    model.write("model/Maps/Old Wood é.png", png_of(7, 0, 0));
    model.write("model/textures/2.png", png_of(7, 0, 0));
    for (const char* words : {"Maps/Old Wood é.png", R"(.\maps\OLD WOOD é.PNG)", R"("Maps\Old Wood é.png")",
                              "-s 2 2 -clamp on Maps/Old Wood é.png", "Maps/Old Wood é.png -o 1 0 0 -bm 2",
                              "Maps/Old Wood é.png # oak", R"(-s 1 1 1 C:\Users\me\2.png)", "/home/me/2.png"}) {
        INFO(words);
        const Scene scene = model.load(std::string("map_Kd ") + words);
        CHECK(channel_of(scene, scene.materials.at(0).base_colour_texture, 0) == 7);
        CHECK(scene.warnings.empty());
    }
    const MaterialTexture placed =
        model.material("map_Kd -o 0.5 0.25 -s 2 4 -clamp on 2.png").base_colour_texture.value_or(MaterialTexture{});
    CHECK(Vector2(placed.uv_matrix() * Vector3(1, 1 - 0.5F, 1)) == Vector2(2.5F, 1 - 2.25F));
    CHECK(placed.sampling.wrap_v == TextureSampling::Wrap::clamp);
}

TEST_CASE("names hold backslashes, spaces and signs, and one line may name several libraries") {
    const Model model;
    model.write("model/my set/b c.mtl", "newmtl wood\\oak #2\r\nKd 0 1 0\r\nmap_Ke t.png\r\n");
    model.write("model/my set/t.png", png_of(9, 0, 0));
    const Scene scene = model.load("", "mtllib my set\\b c.mtl\nusemtl wood\\oak #2\n");
    CHECK(scene.materials.at(0).base_colour == Vector4(0, 1, 0, 1));
    CHECK(channel_of(scene, scene.materials[0].emissive_texture, 0) == 9);
    model.write("model/d.mtl", "newmtl blue\nKd 0 0 1\n");
    CHECK(model.load("", "mtllib a.mtl d.mtl\nusemtl blue # sky\n").materials.at(0).base_colour.b == 1);
}

TEST_CASE("a file that is missing, or outside the folder, is named in a warning") {
    const Model model;
    const Scene no_library = model.load("", "mtllib gone.mtl\nusemtl m\n");
    REQUIRE(no_library.warnings.size() == 1);
    CHECK(no_library.warnings[0].contains("gone.mtl"));
    CHECK(no_library.materials.at(0).metallic == 0);
    CHECK(model.load("map_Kd gone.png").warnings.at(0).contains("gone.png"));

    model.write("private.png", png_of(5, 0, 0));
    std::filesystem::create_directory_symlink(model.path(), model / "model/up");
    for (const std::string& path :
         {std::string("../private.png"), std::string("UP\\Private.png"), (model / "private.png").string()}) {
        const Scene refused = model.load("map_Kd " + path);
        CHECK((refused.images.empty() && refused.warnings.size() == 1));
        const Scene allowed = model.load("map_Kd " + path, "mtllib a.mtl\nusemtl m\n", {.allow_outside_files = true});
        CHECK(channel_of(allowed, allowed.materials.at(0).base_colour_texture, 0) == 5);
    }
}

TEST_CASE("grey maps move into their channels, and a bump map counts only if it holds normals") {
    const Model model;
    model.write("model/colour.png", png_of(10, 20, 30));
    model.write("model/dark.png", png_of(40, 40, 40));
    model.write("model/light.png", png_of(200, 200, 200));
    model.write("model/normal.png", png_of(128, 128, 255));
    const Scene scene =
        model.load("map_Kd colour.png\nmap_d dark.png\nmap_Pr light.png\nmap_Pm dark.png\nmap_Bump -bm 0.5 normal.png");
    const Material& material = scene.materials.at(0);
    CHECK(channel_of(scene, material.base_colour_texture, 2) == 30);
    CHECK(channel_of(scene, material.base_colour_texture, 3) == 40);
    CHECK(channel_of(scene, material.metallic_roughness_texture, 1) == 200);
    CHECK(channel_of(scene, material.metallic_roughness_texture, 2) == 40);
    CHECK((material.alpha_mode == AlphaMode::mask && material.normal_scale == 0.5F));
    REQUIRE(first_primitive(scene).tangents.size() == 3);
    CHECK(first_primitive(scene).tangents[0] == Vector4(1, 0, 0, 1));
    const Scene heights = model.load("bump dark.png");
    CHECK((!heights.materials.at(0).normal_texture && heights.warnings.at(0).contains("heights")));
}

}  // namespace
}  // namespace lanewise::test::mtl
