// Each member of a material is one row of a table.

#include "formats/gltf/textures.hpp"

#include <variant>

namespace lanewise::formats::gltf {
namespace {

using TextureMember = std::optional<MaterialTexture> Material::*;

struct MaterialField {
    std::string_view key;
    std::variant<bool Material::*, float Material::*, Vector3 Material::*, Vector4 Material::*, TextureMember> member;
    /// A number that stands inside a texture's object.
    std::string_view inner_key;
    float Material::* inner_member = nullptr;
};

class MaterialReader {
public:
    explicit MaterialReader(Textures& textures) : textures_(textures) {}

    Result<Material> read(const Json& object) && {
        LW_TRY(read_core(object));
        LW_TRY(read_extensions(object));
        return std::move(material_);
    }

private:
    Result<void> read_core(const Json& object) {
        if (const std::optional<Json> mode = object.find("alphaMode")) {
            material_.alpha_mode = static_cast<AlphaMode>(LW_TRY(as_choice(*mode, {"OPAQUE", "MASK", "BLEND"})));
        }
        LW_TRY(fields(object.find("pbrMetallicRoughness"),
                      {{"baseColorFactor", &Material::base_colour},
                       {"baseColorTexture", &Material::base_colour_texture},
                       {"metallicFactor", &Material::metallic},
                       {"roughnessFactor", &Material::roughness},
                       {"metallicRoughnessTexture", &Material::metallic_roughness_texture}}));
        return fields(object,
                      {{"normalTexture", &Material::normal_texture, "scale", &Material::normal_scale},
                       {"occlusionTexture", &Material::occlusion_texture, "strength", &Material::occlusion_strength},
                       {"emissiveFactor", &Material::emissive},
                       {"emissiveTexture", &Material::emissive_texture},
                       {"alphaCutoff", &Material::alpha_cutoff},
                       {"doubleSided", &Material::double_sided}});
    }

    Result<void> read_extensions(const Json& object) {
        material_.unlit = extension_of(object, "KHR_materials_unlit").has_value();
        LW_TRY(fields(extension_of(object, "KHR_materials_emissive_strength"),
                      {{"emissiveStrength", &Material::emissive_strength}}));
        LW_TRY(fields(extension_of(object, "KHR_materials_ior"), {{"ior", &Material::ior}}));
        LW_TRY(fields(extension_of(object, "KHR_materials_specular"),
                      {{"specularFactor", &Material::specular},
                       {"specularTexture", &Material::specular_texture},
                       {"specularColorFactor", &Material::specular_colour},
                       {"specularColorTexture", &Material::specular_colour_texture}}));
        LW_TRY(fields(extension_of(object, "KHR_materials_clearcoat"),
                      {{"clearcoatFactor", &Material::clearcoat},
                       {"clearcoatTexture", &Material::clearcoat_texture},
                       {"clearcoatRoughnessFactor", &Material::clearcoat_roughness},
                       {"clearcoatRoughnessTexture", &Material::clearcoat_roughness_texture},
                       {"clearcoatNormalTexture", &Material::clearcoat_normal_texture, "scale",
                        &Material::clearcoat_normal_scale}}));
        LW_TRY(fields(extension_of(object, "KHR_materials_sheen"),
                      {{"sheenColorFactor", &Material::sheen_colour},
                       {"sheenColorTexture", &Material::sheen_colour_texture},
                       {"sheenRoughnessFactor", &Material::sheen_roughness},
                       {"sheenRoughnessTexture", &Material::sheen_roughness_texture}}));
        LW_TRY(fields(extension_of(object, "KHR_materials_transmission"),
                      {{"transmissionFactor", &Material::transmission},
                       {"transmissionTexture", &Material::transmission_texture}}));
        return fields(extension_of(object, "KHR_materials_volume"),
                      {{"thicknessFactor", &Material::thickness},
                       {"thicknessTexture", &Material::thickness_texture},
                       {"attenuationDistance", &Material::attenuation_distance},
                       {"attenuationColor", &Material::attenuation_colour}});
    }

    Result<void> fields(const std::optional<Json>& object, std::initializer_list<MaterialField> table) {
        if (!object) return {};
        if (!object->is_object()) return object->mismatch("an object");
        for (const MaterialField& field : table) {
            LW_TRY(std::visit([&](auto member) { return read_member(*object, field, member); }, field.member));
        }
        return {};
    }

    template <class T>
    Result<void> read_member(const Json& object, const MaterialField& field, T Material::* member) {
        return read_field(object, field.key, material_.*member);
    }

    Result<void> read_member(const Json& object, const MaterialField& field, TextureMember member) {
        const std::optional<Json> info = object.find(field.key);
        if (!info) return {};
        material_.*member = LW_TRY(textures_.read(*info));
        if (field.inner_member == nullptr) return {};
        return read_field(*info, field.inner_key, material_.*field.inner_member);
    }

    Textures& textures_;
    Material material_;
};

}  // namespace

Result<void> read_materials(Document& document) {
    Textures textures = LW_TRY(Textures::open(document));
    return document.read_list(document.root, "materials", document.scene.materials,
                              [&](const Json& object) { return MaterialReader(textures).read(object); });
}

}  // namespace lanewise::formats::gltf
