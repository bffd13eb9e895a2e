// Prints what the libraries read from each file that it is given, so that platforms can be compared, and writes a
// scene's first image beside it.

#include <lanewise/scene.hpp>

#include "formats/gguf/gguf.hpp"
#include "formats/idx.hpp"
#include "message/message.hpp"

#include <cstdio>

namespace lanewise {
namespace {

/// FNV-1a.
template <class Range>
std::string digest(const Range& values) {
    std::uint64_t hash = 0xCBF29CE484222325;
    for (const std::byte byte : std::as_bytes(std::span(values.data(), values.size())))
        hash = (hash ^ static_cast<std::uint8_t>(byte)) * 0x100000001B3;
    return text("{} {:016x}\n", values.size(), hash);
}

Result<std::string> describe_model(const std::filesystem::path& path) {
    const formats::Gguf model = LW_TRY(formats::open_gguf(path));
    std::string lines;
    for (const formats::StoredTensor& tensor : model.tensors) lines += tensor.name + " " + digest(tensor.bytes);
    return lines;
}

Result<std::string> describe_scene(const std::filesystem::path& path) {
    const Scene scene = LW_TRY(load_scene(path));
    std::string lines;
    for (const std::string& warning : scene.warnings)
        lines += "warning " + warning.substr(0, warning.rfind(": ")) + "\n";
    for (const Mesh& mesh : scene.meshes) {
        for (const Primitive& primitive : mesh.primitives)
            lines += "indices " + digest(primitive.indices) + "positions " + digest(primitive.positions);
    }
    for (const Image& image : scene.images) lines += "image " + digest(image.pixels);
    if (scene.images.empty() || scene.images.front().empty()) return lines;

    const std::filesystem::path copy = path.parent_path() / "副本.png";
    LW_TRY(save_png(Image{1, 1, PixelType::rgba8, std::vector<std::byte>(4)}, copy));
    LW_TRY(save_png(scene.images.front(), copy));
    return lines + "copy " + digest(LW_TRY(load_image(copy)).pixels);
}

Result<std::string> describe(const std::filesystem::path& path) {
    if (path.extension() == ".gguf") return describe_model(path);
    if (path.extension() == ".gz") return "values " + digest(LW_TRY(formats::read_idx(path)).values);
    if (path.extension() == ".jpg") return "image " + digest(LW_TRY(load_image(path)).pixels);
    return describe_scene(path);
}

}  // namespace
}  // namespace lanewise

int main(int count, char** arguments) {
    for (const char* path : std::span(arguments, count).subspan(1)) {
        const auto lines = lanewise::describe(path);
        std::printf("%s\n", lines ? lines->c_str() : ("error " + lines.error().message() + "\n").c_str());
    }
}
