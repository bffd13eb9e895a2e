// Which files a scene's URIs may reach.

#include "formats/scene/gltf_file.hpp"
#include "support/temporary_folder.hpp"

namespace lanewise::test {
namespace {

Result<Scene> load_with_image(const TemporaryFolder& folder, const std::string& uri, const SceneOptions& options = {}) {
    const std::string json = requoted("{'asset':{'version':'2.0'}," + one_texture("'uri':'" + uri + "'") + "}");
    return load_scene(folder.write("scene/a.gltf", json), options);
}

int red_of(const Result<Scene>& scene) { return static_cast<int>(must(scene).images.at(0).pixels.at(0)); }

TEST_CASE("a URI is tried decoded, and then as written") {
    const TemporaryFolder folder;
    folder.write("scene/a b.png", one_pixel_png(1));
    folder.write("scene/a%20b.png", one_pixel_png(2));
    folder.write("scene/c%20d.png", one_pixel_png(3));
    folder.write("scene/100% é+.png", one_pixel_png(4));
    folder.write("scene/maps/wrong.jpg", one_pixel_png(5));
    CHECK(red_of(load_with_image(folder, "a%20b.png")) == 1);
    CHECK(red_of(load_with_image(folder, "a b.png")) == 1);
    CHECK(red_of(load_with_image(folder, "c%20d.png")) == 3);
    CHECK(red_of(load_with_image(folder, "100% é+.png")) == 4);
    CHECK(red_of(load_with_image(folder, "100%25%20%c3%A9+.png")) == 4);
    CHECK(red_of(load_with_image(folder, "./maps/../maps/wrong.jpg")) == 5);
    CHECK(red_of(load_with_image(folder, "maps\\\\wrong.jpg")) == 5);
}

TEST_CASE("a file outside the scene's folder is read only if the caller allows it") {
    const TemporaryFolder folder;
    const std::string outside = folder.write("scene-sibling/b.png", one_pixel_png(9)).string();
    folder.write("scene/inside.png", one_pixel_png(8));
    std::filesystem::create_symlink(outside, folder / "scene/link.png");
    std::filesystem::create_symlink("../scene-sibling", folder / "scene/linked");
    std::filesystem::create_symlink("inside.png", folder / "scene/harmless.png");
    for (const std::string& uri : std::vector<std::string>{
             "../scene-sibling/b.png", "%2e%2e%2fscene-sibling/b.png", R"(..\\scene-sibling\\b.png)", outside,
             "file://" + outside, "link.png", "linked/b.png", "linked/../scene-sibling/b.png"}) {
        INFO(uri);
        check_refused(load_with_image(folder, uri), {"a.gltf: 'images[0].uri'", "outside the scene's folder"});
        CHECK(red_of(load_with_image(folder, uri, {.allow_outside_files = true})) == 9);
    }
    check_refused(load_with_image(folder, "../absent.png"), {"outside the scene's folder"});
    CHECK(must(load_with_image(folder, "absent/../link.png")).images[0].empty());
    CHECK(red_of(load_with_image(folder, "harmless.png")) == 8);

    std::filesystem::create_symlink("scene", folder / "by-link");
    CHECK(red_of(load_scene(folder / "by-link/a.gltf")) == 8);
}

TEST_CASE("a missing texture is a warning, and a missing buffer an error") {
    const TemporaryFolder folder;
    folder.write("scene/b.png", one_pixel_png(1));
    for (const std::string uri :
         {"absent.png", "b.png%00.txt", "", ".", "https://host.invalid/b.png", "//host.invalid/b.png"}) {
        INFO(uri);
        const Scene scene = must(load_with_image(folder, uri, {.allow_outside_files = true}));
        CHECK(!scene.materials.at(0).base_colour_texture);
        CHECK(scene.warnings.at(0).contains(uri.contains("//") ? "network" : uri.substr(0, 5)));

        const std::string json = GltfFile().json(one_mesh(), ",'uri':'" + uri + "'");
        check_refused(load_scene(folder.write("scene/a.gltf", json)), {"'buffers[0].uri'"});
    }
}

TEST_CASE("a scene in memory reads files only from the folder that it is given") {
    const TemporaryFolder folder;
    const GltfFile file;
    const std::string json = file.json(one_mesh(), ",'uri':'" + folder.write("a.bin", file.binary).string() + "'");
    CHECK(first_primitive(must(load_scene(bytes_of(json), "a", folder.path()))).positions.size() == 3);
    check_refused(load_scene(bytes_of(json), "a", std::nullopt, {.allow_outside_files = true}), {"no folder"});
    folder.write("a.bin", file.binary.substr(1));
    check_refused(load_scene(bytes_of(json), "a", folder.path()), {"'buffers[0].byteLength' is 36", "truncated"});
}

}  // namespace
}  // namespace lanewise::test
