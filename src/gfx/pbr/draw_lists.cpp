#include "gfx/pbr/draw_lists.hpp"

#include "gfx/pbr/bindings.hpp"

#include <algorithm>

namespace lanewise::gfx {
namespace {

PipelineOptions mesh_options(const Variant& variant, Topology topology, bool is_mirrored) {
    const bool is_blended = variant.material.alpha_mode == AlphaMode::blend;
    // Shadows cull as the picture does, so a light inside a closed, one-sided bulb shines out.
    PipelineOptions options{
        .name = "the scene's shader",
        .vertices = {instance_layout(), variant.vertex.layout()},
        .topology = topology,
        .cull = variant.material.double_sided ? Cull::none : Cull::back,
        .front = is_mirrored ? Winding::clockwise : Winding::counter_clockwise,
        .colours = {{variant.output.format, is_blended ? std::optional(alpha_blend) : std::nullopt}},
        .depth = DepthTest{depth_format, Compare::greater_equal, !is_blended},
        .samples = variant.output.samples};
    if (variant.output.is_shadow_map()) {
        options.fragment_entry = variant.has_fragments() ? "cut" : "";
        options.colours.clear();
        options.depth->format = variant.output.format;
    }
    return options;
}

}  // namespace

std::vector<Binding> DrawLists::frame_bindings(const Variant& variant) const {
    std::vector<Binding> bindings;
    const auto add_if = [&](bool is_read, binding::Frame place, const auto& resource) {
        if (is_read) bindings.push_back(Binding(resource).at(place));
    };
    add_if(true, binding::frame, resources_.frame);
    add_if(variant.vertex.morphed_floats > 0, binding::morph_weights, resources_.instances.weights.buffer);
    add_if(variant.vertex.joint_sets > 0, binding::joint_matrices, resources_.instances.joints.buffer);
    add_if(variant.has_fragments(), binding::materials, resources_.stage.materials);
    add_if(variant.material.lit, binding::environment, resources_.environment);
    add_if(variant.material.lit, binding::albedo_table, resources_.albedo_table);
    add_if(variant.material.lit, binding::trilinear, resources_.trilinear);
    add_if(variant.material.transmission, binding::backdrop, resources_.backdrop);
    add_if(variant.lights, binding::lights, resources_.lights.records.buffer);
    add_if(variant.shadows, binding::to_shadow_maps, resources_.lights.to_shadow_maps.buffer);
    add_if(variant.shadows, binding::shadow_maps, resources_.lights.shadow_maps);
    add_if(variant.shadows, binding::is_nearer, resources_.lights.is_nearer);
    return bindings;
}

Result<const DrawLists::Shader*> DrawLists::shader_for(const Variant& variant, Topology topology, bool is_mirrored) {
    Shader& shader = shaders_[{variant, topology, is_mirrored}];
    if (!shader.pipeline) {
        shader.pipeline = LW_TRY(
            Pipeline::compile(resources_.device, mesh_source(variant), mesh_options(variant, topology, is_mirrored)));
    }
    if (!shader.frame) shader.frame = LW_TRY(shader.pipeline.bind(frame_bindings(variant)));
    return &shader;
}

Result<Draw> DrawLists::state_for(const Batch& batch, bool is_mirrored, const Output& output) {
    Variant variant{output.is_shadow_map() ? batch.material.silhouette() : batch.material, batch.vertex, output};
    variant.lights = variant.material.lit && !resources_.lights.records.values.empty();
    variant.shadows = variant.lights && resources_.lights.shadow_maps;
    const Shader& shader = *LW_TRY(shader_for(variant, batch.topology, is_mirrored));

    const Geometry& geometry = resources_.stage.geometry;
    const VertexPage& page = geometry.vertex_pages[batch.vertex_page];
    Draw draw{.pipeline = shader.pipeline,
              .bindings = {shader.frame},
              .vertices = {resources_.instances.records.buffer, page.vertices}};
    if (batch.index_page) draw.indices = geometry.index_pages[*batch.index_page];
    std::vector<Binding> own;
    if (batch.vertex.morphed_floats > 0) own.push_back(Binding(page.targets).at(binding::morph_targets));
    resources_.stage.textures.add_bindings(variant.material, batch.textures, own);
    if (!own.empty()) draw.bindings.push_back(LW_TRY(shader.pipeline.bind(own, 1)));
    return draw;
}

Result<void> DrawLists::add(std::span<const Run> runs, const Output& output, std::vector<Draw>& draws) {
    std::vector<Draw>& states = states_[output];
    states.resize(2 * resources_.stage.batches.size());
    while (!runs.empty()) {
        const Run& first = runs.front();
        const auto differs = [&](const Run& run) {
            return run.batch != first.batch || run.is_mirrored != first.is_mirrored;
        };
        const std::span alike = runs.first(std::ranges::find_if(runs, differs) - runs.begin());
        Draw& state = states[2 * first.batch + (first.is_mirrored ? 1 : 0)];
        if (!state.pipeline)
            state = LW_TRY(state_for(resources_.stage.batches[first.batch], first.is_mirrored, output));
        std::vector<Range>& ranges = draws.emplace_back(state).ranges;
        ranges.resize(alike.size());
        std::ranges::transform(alike, ranges.begin(), &Run::range);
        runs = runs.subspan(alike.size());
    }
    return {};
}

Result<Draw> DrawLists::sky(const Output& output) {
    Draw& draw = skies_[output];
    if (draw.pipeline) return draw;
    const Pipeline pipeline = LW_TRY(Pipeline::compile(resources_.device, sky_source(output),
                                                       {.name = "sky.wgsl",
                                                        .colours = {{output.format}},
                                                        .depth = DepthTest{depth_format, Compare::greater_equal, false},
                                                        .samples = output.samples}));
    const BindGroup group = LW_TRY(pipeline.bind({resources_.frame, resources_.environment, resources_.trilinear}));
    return draw = {.pipeline = pipeline, .bindings = {group}, .count = 3};
}

void DrawLists::forget_bindings() {
    states_.clear();
    for (auto& [key, shader] : shaders_) shader.frame = {};
}

}  // namespace lanewise::gfx
