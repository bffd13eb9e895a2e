#include "formats/scene/scene_format.hpp"

#include "formats/image/codec.hpp"
#include "formats/mapped_file.hpp"
#include "formats/out_of_memory.hpp"
#include "formats/scene/scene_builder.hpp"
#include "message/message.hpp"

namespace lanewise::formats {
namespace {

std::string why_no_scene(std::string_view contents) {
    if (contents.empty()) return "the file is empty";
    if (const ImageCodec* codec = find_image_codec(contents)) return text("is a {} image, not a scene", codec->name);
    if (contents.starts_with("version https://git-lfs")) {
        return "is a Git LFS pointer, not the scene itself; fetch it with 'git lfs pull'";
    }
    if (contents.starts_with("PK\x03\x04")) return "is a zip archive; unpack it first";
    if (contents.starts_with("BLENDER")) return "is a Blender file; export it as glTF 2.0";
    if (contents.starts_with("Kaydara FBX")) return "is an FBX file; convert it to glTF 2.0";
    if (contents.starts_with("\xFF\xFE") || contents.starts_with("\xFE\xFF")) return "is UTF-16 text; save it as UTF-8";
    if (contents.substr(0, 4096).contains("newmtl")) return "is an MTL file; open the OBJ file that names it";
    return "not a scene, or truncated or corrupt: it is not glTF, GLB or OBJ";
}

Result<Scene> read_scene(std::span<const std::byte> bytes, std::string_view name,
                         const std::optional<std::filesystem::path>& folder, const SceneOptions& options,
                         const MappedFile* source) {
    const std::string_view contents(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    const SceneFormat* format = find_scene_format(contents);
    if (format == nullptr) return failure(ErrorKind::bad_data, "{}: {}", name, why_no_scene(contents));
    return catch_out_of_memory(name, [&]() -> Result<Scene> {
        SceneBuilder builder(name, folder, options);
        builder.source = source;
        builder.budget.add_source(bytes.size());
        LW_TRY(format->read(bytes, builder));
        return std::move(builder).finish();
    });
}

}  // namespace

const SceneFormat* find_scene_format(std::string_view contents) {
    for (const SceneFormat* format : {&gltf_format, &obj_format}) {
        if (format->recognises(contents)) return format;
    }
    return nullptr;
}

}  // namespace lanewise::formats

namespace lanewise {

Result<Scene> load_scene(std::span<const std::byte> bytes, std::string_view name,
                         const std::optional<std::filesystem::path>& folder, const SceneOptions& options) {
    return formats::read_scene(bytes, name, folder, options, nullptr);
}

Result<Scene> load_scene(const std::filesystem::path& path, const SceneOptions& options) {
    const formats::MappedFile file = LW_TRY(formats::MappedFile::open(path));
    return formats::read_scene(file.bytes(), file.name(), path.parent_path(), options, &file);
}

}  // namespace lanewise
