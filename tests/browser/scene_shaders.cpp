// Prints the scene renderer's shaders, each followed by a zero byte, in variants that between them take both sides of
// every `#if`.

#include "gfx/pbr/shader_source.hpp"

#include <cstdio>
#include <string>

namespace lanewise::gfx {
namespace {

void print(const std::string& source) { std::fwrite(source.c_str(), 1, source.size() + 1, stdout); }

Material with_everything(AlphaMode alpha_mode) {
    Material material{.emissive = Vector3(1),
                      .alpha_mode = alpha_mode,
                      .double_sided = true,
                      .clearcoat = 1,
                      .sheen_colour = Vector3(1),
                      .transmission = 1,
                      .thickness = 1};
    for (std::uint32_t slot = 0; slot < texture_slots.size(); ++slot) {
        material.*texture_slots[slot].texture =
            MaterialTexture{.image = slot, .uv_set = slot, .rotation = static_cast<float>(slot % 2)};
    }
    return material;
}

void print_meshes(const Material& material, const Output& output) {
    for (const bool is_lit : {true, false}) {
        const MaterialPlan plan = plan_material(material, is_lit);
        const MaterialKind kind = output.is_shadow_map() ? plan.kind.silhouette() : plan.kind;
        const auto uv_sets = static_cast<std::uint8_t>(plan.uv_sets.size());
        VertexKind rich{true, true, true, uv_sets, most_joint_sets};
        rich.morphed_floats = rich.floats();
        print(mesh_source({kind, rich, output, kind.lit, kind.lit}));
        print(mesh_source({kind, {.uv_sets = uv_sets, .joint_sets = 1, .morphed_floats = 3}, output, kind.lit}));
        print(mesh_source({kind, {.normals = true, .uv_sets = uv_sets}, output}));
    }
}

}  // namespace
}  // namespace lanewise::gfx

int main() {
    using namespace lanewise;
    using namespace lanewise::gfx;
    using enum FilterShader;
    for (const FilterShader shader : {albedo_table, studio, panorama, prefilter}) print(filter_source(shader));
    for (const Output output : {Output{Format::rgba8, 4, true}, {Format::rgba16_float}, {Format::depth32_float}}) {
        print(sky_source(output));
        for (const Material& material :
             {Material{}, with_everything(AlphaMode::mask), with_everything(AlphaMode::blend)}) {
            print_meshes(material, output);
        }
    }
}
