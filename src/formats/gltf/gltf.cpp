// Reads glTF 2.0.

#include "formats/gltf/document.hpp"
#include "formats/json_text.hpp"
#include "formats/scene/scene_format.hpp"

#include <algorithm>

namespace lanewise::formats::gltf {
namespace {

constexpr Json::Limits json_limits{.bytes = 1 << 30, .children = 1 << 22};

constexpr auto known_extensions = std::to_array<std::string_view>({
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_clearcoat",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_texture_transform",
});

Result<void> read_asset(const Json& root, Scene& scene) {
    const std::optional<Json> asset = root.find("asset");
    if (!asset) return failure(ErrorKind::bad_data, "{}: is JSON, but not glTF: it has no 'asset'", root.file());
    const Json version = LW_TRY(asset->at("version"));
    const auto number = LW_TRY(version.as<std::string_view>());
    if (number != "2" && !number.starts_with("2.")) {
        return failure(ErrorKind::unsupported, "{}; only glTF 2 is read, so convert it", version.statement());
    }
    if (LW_TRY(asset->get_or<std::string_view>("minVersion", "2.0")) != "2.0") {
        return failure(ErrorKind::unsupported, "{}; only glTF 2.0 is read", asset->find("minVersion")->statement());
    }
    LW_TRY(read_field(*asset, "generator", scene.generator));
    return read_field(*asset, "copyright", scene.copyright);
}

Result<void> check_extensions(const Json& root, SceneBuilder& builder) {
    std::string lacking;
    const std::vector<Json> required = LW_TRY(list_at(root, "extensionsRequired"));
    for (const Json& entry : required) {
        const auto name = LW_TRY(entry.as<std::string_view>());
        if (std::ranges::contains(known_extensions, name) || lacking.size() > 1000) continue;
        lacking += text("{}{}", lacking.empty() ? "" : " and ", printable(name));
    }
    if (!lacking.empty()) {
        return failure(ErrorKind::unsupported, "{}: requires {}, which Lanewise does not support; export it without",
                       root.file(), lacking);
    }
    const std::vector<Json> used = LW_TRY(list_at(root, "extensionsUsed"));
    for (const Json& entry : used) {
        const std::string& name = builder.scene.extensions.emplace_back(LW_TRY(entry.as<std::string_view>()));
        if (!std::ranges::contains(known_extensions, name)) {
            builder.warn(text("{}: uses {}, which is not supported and is ignored", root.file(), printable(name)));
        }
    }
    return {};
}

Result<void> read_gltf(std::span<const std::byte> bytes, SceneBuilder& builder) {
    const Container container = LW_TRY(open_container(bytes, builder.file));
    const Json root = LW_TRY(Json::parse(container.json, builder.file, json_limits));
    builder.scene.format = container.is_glb ? "GLB" : "glTF";
    LW_TRY(read_asset(root, builder.scene));
    LW_TRY(check_extensions(root, builder));

    Buffers buffers = LW_TRY(Buffers::open(root, container, builder));
    Accessors accessors = LW_TRY(Accessors::open(root, buffers, builder.budget));
    Document document{root, buffers, accessors, builder, builder.scene};
    LW_TRY(read_materials(document));
    LW_TRY(read_meshes(document));
    LW_TRY(read_cameras_and_lights(document));
    LW_TRY(read_nodes(document));
    LW_TRY(read_clips(document));
    return builder.decode_images();
}

}  // namespace
}  // namespace lanewise::formats::gltf

namespace lanewise::formats {

const SceneFormat gltf_format{gltf::resembles_gltf, gltf::read_gltf};

}  // namespace lanewise::formats
