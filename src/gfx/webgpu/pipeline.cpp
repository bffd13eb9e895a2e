// Compiles render pipelines.

#include "gfx/formats.hpp"
#include "gfx/webgpu/enums.hpp"
#include "gfx/webgpu/states.hpp"
#include "message/message.hpp"
#include "runtime/internals.hpp"
#include "runtime/webgpu/wgsl_kernel.hpp"
#include "runtime/webgpu/wgsl_source.hpp"

#include <algorithm>

namespace lanewise::gfx {
namespace {

using webgpu::optional_string;

/// WebGPU's descriptions point at arrays. These two own them, so they are built in place.
class VertexBuffers {
public:
    explicit VertexBuffers(const std::vector<VertexLayout>& given) : attributes_(given.size()) {
        std::uint32_t location = 0;
        for (const VertexLayout& layout : given) {
            std::vector<WGPUVertexAttribute>& attributes = attributes_[layouts.size()];
            std::uint64_t offset = 0;
            std::uint64_t end = 0;
            for (const VertexAttribute& attribute : layout.attributes) {
                offset = attribute.offset.value_or(offset);
                location = attribute.location.value_or(location);
                attributes.push_back({native(attribute.format), offset, location++});
                offset += bytes_of(attribute.format);
                end = std::max(end, offset);
            }
            WGPUVertexBufferLayout& buffer = layouts.emplace_back();
            buffer.stepMode = layout.per_instance ? WGPUVertexStepMode_Instance : WGPUVertexStepMode_Vertex;
            buffer.arrayStride = layout.stride.value_or(end);
            buffer.attributeCount = attributes.size();
            buffer.attributes = attributes.data();
        }
    }

    std::vector<WGPUVertexBufferLayout> layouts;

private:
    std::vector<std::vector<WGPUVertexAttribute>> attributes_;
};

class ColourOutputs {
public:
    explicit ColourOutputs(const std::vector<ColourOutput>& given) : blends_(given.size()) {
        for (const ColourOutput& output : given) {
            WGPUBlendState& blend = blends_[targets.size()];
            if (output.blend) blend = {component(output.blend->colour), component(output.blend->alpha)};
            targets.push_back({.format = native(output.format),
                               .blend = output.blend ? &blend : nullptr,
                               .writeMask = std::uint32_t{output.channels} & WGPUColorWriteMask_All});
        }
    }

    std::vector<WGPUColorTargetState> targets;

private:
    static WGPUBlendComponent component(BlendRule rule) {
        return {native(rule.operation), native(rule.source), native(rule.destination)};
    }

    std::vector<WGPUBlendState> blends_;
};

WGPUStencilFaceState stencil_face(StencilRule rule) {
    return {native(rule.compare), native(rule.fail), native(rule.depth_fail), native(rule.pass)};
}

WGPUDepthStencilState depth_state(const DepthTest& test) {
    return {.format = native(test.format),
            .depthWriteEnabled = test.write ? WGPUOptionalBool_True : WGPUOptionalBool_False,
            .depthCompare = native(test.compare),
            .stencilFront = stencil_face(test.stencil),
            .stencilBack = stencil_face(test.back_stencil.value_or(test.stencil)),
            .stencilReadMask = test.stencil_read_mask,
            .stencilWriteMask = test.stencil_write_mask,
            .depthBias = test.bias,
            .depthBiasSlopeScale = test.slope_bias};
}

WGPUPrimitiveState primitive_state(const PipelineOptions& options) {
    WGPUPrimitiveState state{.topology = native(options.topology),
                             .frontFace = options.front == Winding::clockwise ? WGPUFrontFace_CW : WGPUFrontFace_CCW,
                             .cullMode = native(options.cull)};
    if (options.topology == Topology::triangle_strip || options.topology == Topology::line_strip) {
        state.stripIndexFormat =
            options.strip_indices == IndexFormat::uint16 ? WGPUIndexFormat_Uint16 : WGPUIndexFormat_Uint32;
    }
    return state;
}

/// What wgpu would abort on, or let pass.
Result<void> check_options(const PipelineOptions& options, const WGPULimits& limits) {
    if (options.colours.size() > limits.maxColorAttachments) {
        return failure(ErrorKind::invalid_argument, "{}: there are {} colour outputs, of {} at most", options.name,
                       options.colours.size(), limits.maxColorAttachments);
    }
    if (options.vertices.size() > limits.maxVertexBuffers) {
        return failure(ErrorKind::invalid_argument, "{}: there are {} vertex buffers, of {} at most", options.name,
                       options.vertices.size(), limits.maxVertexBuffers);
    }
    if (options.depth && !facts_of(options.depth->format).has_depth()) {
        return failure(ErrorKind::invalid_argument, "{}: {} is not a format for depth", options.name,
                       facts_of(options.depth->format).name);
    }
    return {};
}

}  // namespace

Result<Pipeline> Pipeline::compile(const Device& device, std::string_view source, const PipelineOptions& options) {
    detail::PipelineState state{detail::Internals::of(device), nullptr, options.name, options.vertices.size()};
    webgpu::Context& context = LW_TRY(detail::gpu_for(state.device, "compile"))->context;
    LW_TRY(check_options(options, context.adapter.limits));

    webgpu::WgslSource wgsl{source, options.name, {options.vertex_entry, options.fragment_entry}};
    std::vector<WGPUConstantEntry> constants;
    for (const auto& [name, value] : options.constants) {
        constants.push_back({.key = optional_string(name), .value = value});
        wgsl.identifiers.emplace_back(name);
    }
    const VertexBuffers buffers(options.vertices);
    const ColourOutputs outputs(options.colours);
    const WGPUDepthStencilState depth = depth_state(options.depth.value_or(DepthTest{}));
    const bool has_fragments = !options.colours.empty() || !options.fragment_entry.empty();
    LW_TRY(state.device.watch(webgpu::compile_wgsl(context, wgsl, [&](WGPUShaderModule module) {
        const WGPUFragmentState fragment{.module = module,
                                         .entryPoint = optional_string(options.fragment_entry),
                                         .constantCount = constants.size(),
                                         .constants = constants.data(),
                                         .targetCount = outputs.targets.size(),
                                         .targets = outputs.targets.data()};
        const WGPURenderPipelineDescriptor descriptor{
            .vertex = {.module = module,
                       .entryPoint = optional_string(options.vertex_entry),
                       .constantCount = constants.size(),
                       .constants = constants.data(),
                       .bufferCount = buffers.layouts.size(),
                       .buffers = buffers.layouts.data()},
            .primitive = primitive_state(options),
            .depthStencil = options.depth ? &depth : nullptr,
            .multisample = {.count = options.samples, .mask = ~0U, .alphaToCoverageEnabled = options.alpha_to_coverage},
            .fragment = has_fragments ? &fragment : nullptr};
        state.handle.reset(webgpu::api().DeviceCreateRenderPipeline(context.device(), &descriptor));
    })));
    return detail::GfxInternals::handle_of<Pipeline>(std::move(state));
}

}  // namespace lanewise::gfx
