#include "gfx/pbr/shader_source.hpp"

#include "gfx/formats.hpp"
#include "gfx/pbr/bindings.hpp"
#include "gfx/pbr/shader_text.hpp"
#include "message/message.hpp"
#include "shaders.hpp"

namespace lanewise::gfx {
namespace {

ShaderText text_for(const Output& output) {
    return std::move(
        ShaderText().define("TONE_MAPPED", output.tone_mapped).define("ENCODES_SRGB", output.needs_encoding()));
}

std::string layout_constants(VertexKind vertex) {
    return text(
        "const vertex_floats = {}u;\nconst morphed_floats = {}u;\nconst colour_at = {}u;\nconst uvs_at = {}u;\n",
        vertex.floats(), unsigned{vertex.morphed_floats}, vertex.colour_at(), vertex.uvs_at());
}

/// NAME_uv and NAME_texel. Slots that read the same image at the same place become the same expression, which the
/// driver evaluates once.
std::string slot_functions(std::size_t index, SlotUse use) {
    const std::string_view name = texture_slots[index].name;
    if (!use.is_used) return text("fn {}_texel(in: Varyings) -> vec4f {{ return vec4f(1.0); }}\n", name);
    constexpr std::string_view uv_sets[most_uv_sets] = {"uvs.xy", "uvs.zw", "more_uvs.xy", "more_uvs.zw"};
    std::string uv = text("in.{}", uv_sets[use.uv_set]);
    if (use.is_transformed) uv = text("materials[in.material].uv_transforms[{}] * vec3f({}, 1.0)", index, uv);
    return text(
        "fn {0}_uv(in: Varyings) -> vec2f {{ return {1}; }}\n"
        "fn {0}_texel(in: Varyings) -> vec4f {{ return textureSample(image_{2}, sampling_{3}, {0}_uv(in)); }}\n",
        name, uv, unsigned{use.image}, unsigned{use.sampling});
}

std::string texture_functions(const MaterialKind& material) {
    std::string source = text("const texture_slots = {};\n", texture_slots.size());
    const SlotCounts counts = material.counts();
    for (std::uint32_t index = 0; index < counts.images; ++index) {
        source +=
            text("@group(1) @binding({}) var image_{}: texture_2d<f32>;\n", binding::first_texture + index, index);
    }
    for (std::uint32_t index = 0; index < counts.samplings; ++index) {
        source += text("@group(1) @binding({}) var sampling_{}: sampler;\n", binding::first_sampler + index, index);
    }
    for (std::size_t index = 0; index < texture_slots.size(); ++index)
        source += slot_functions(index, material.slots[index]);
    return source;
}

}  // namespace

bool Output::is_shadow_map() const { return facts_of(format).has_depth(); }
bool Output::needs_encoding() const { return facts_of(format).kind == FormatFacts::Kind::normalised; }

std::string mesh_source(const Variant& variant) {
    const MaterialKind& material = variant.material;
    const VertexKind& vertex = variant.vertex;
    ShaderText module = text_for(variant.output);
    module.define("NORMALS", vertex.normals)
        .define("TANGENTS", vertex.tangents)
        .define("COLOURS", vertex.colours)
        .define("UVS", vertex.uv_sets > 0)
        .define("MORE_UVS", vertex.uv_sets > 2)
        .define("JOINTS", vertex.joint_sets > 0)
        .define("JOINTS_1", vertex.joint_sets > 1)
        .define("JOINTS_2", vertex.joint_sets > 2)
        .define("MORPHED", vertex.morphed_floats > 0)
        .define("MASKED", material.alpha_mode == AlphaMode::mask)
        .define("BLENDED", material.alpha_mode == AlphaMode::blend)
        .define("DOUBLE_SIDED", material.double_sided)
        .define("NORMAL_MAP", material.uses(&Material::normal_texture))
        .define("CLEARCOAT", material.clearcoat)
        .define("CLEARCOAT_NORMAL_MAP", material.uses(&Material::clearcoat_normal_texture))
        .define("SHEEN", material.sheen)
        .define("TRANSMISSION", material.transmission)
        .define("VOLUME", material.volume)
        .define("LIGHTS", variant.lights)
        .define("SHADOWS", variant.shadows);

    module.add({shaders::frame, layout_constants(vertex), shaders::vertices});
    if (!variant.has_fragments()) return module.source();
    module.add({texture_functions(material), shaders::material});
    if (variant.output.is_shadow_map()) return module.add({shaders::cutout}).source();
    if (!material.lit) return module.add({shaders::display, shaders::unlit}).source();
    module.add({shaders::microfacets, shaders::surface, shaders::image_lighting});
    if (variant.lights) module.add({shaders::lights, shaders::direct_lighting});
    return module.add({shaders::display, shaders::lit}).source();
}

std::string sky_source(const Output& output) {
    return text_for(output).add({shaders::full_screen, shaders::frame, shaders::display, shaders::sky}).source();
}

std::string filter_source(FilterShader shader) {
    ShaderText module;
    module.add({shaders::full_screen, shaders::cube_faces, shaders::microfacets, shaders::sampling});
    switch (shader) {
        case FilterShader::albedo_table: return module.add({shaders::albedo_table}).source();
        case FilterShader::studio: return module.add({shaders::studio, shaders::prefilter}).source();
        case FilterShader::panorama: return module.add({shaders::panorama}).source();
        case FilterShader::prefilter: return module.add({shaders::cube_radiance, shaders::prefilter}).source();
    }
    std::unreachable();
}

}  // namespace lanewise::gfx
