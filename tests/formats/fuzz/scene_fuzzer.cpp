// glTF, GLB, OBJ and MTL, and then all that trusts a loaded scene.

#include "input_file.hpp"

#include <lanewise/scene.hpp>

#include <algorithm>
#include <cstdlib>

namespace {

using namespace lanewise;

void use(const Scene& scene) {
    for (const Mesh& mesh : scene.meshes) {
        for (const Primitive& part : mesh.primitives) {
            const Primitive list = part.as_list();
            const auto is_beyond = [&](std::uint32_t index) { return index >= list.positions.size(); };
            if (std::ranges::any_of(list.indices, is_beyond)) std::abort();
        }
    }
    Pose pose = Pose::create(scene).value();
    for (std::uint32_t clip = 0; clip < scene.clips.size(); ++clip) {
        std::ignore = pose.sample(clip, scene.clips[clip].duration / 3);
    }
    std::ignore = pose.bounds();
}

}  // namespace

/// What follows the first `newmtl` is also the file "a.mtl".
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const std::string_view contents(reinterpret_cast<const char*>(data), size);
    std::optional<std::filesystem::path> folder;
    if (const std::size_t start = contents.find("newmtl"); start != contents.npos) {
        folder = test::input_file("a.mtl", contents.substr(start)).parent_path();
    }
    const auto scene = load_scene(std::as_bytes(std::span(data, size)), "input", folder,
                                  {.max_bytes = 8 << 20, .max_drawn_vertices = 1 << 20});
    if (scene) use(*scene);
    return 0;
}
