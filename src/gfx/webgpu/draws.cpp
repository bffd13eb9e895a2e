#include "gfx/webgpu/draws.hpp"

#include "gfx/webgpu/states.hpp"
#include "message/message.hpp"

#include <algorithm>

namespace lanewise::gfx {
namespace {

using detail::GfxInternals;

bool is_given(const AnyBuffer& buffer) { return GfxInternals::element_bytes(buffer) != 0; }

/// Its buffers may then have no elements, as those of a system with no particles.
bool draws_nothing(const Draw& draw) {
    return (draw.count == 0 || draw.instances == 0) && draw.ranges.empty() &&
           GfxInternals::region(draw.indirect).bytes == 0;
}

std::size_t indirect_stride(const Draw& draw) { return is_given(draw.indices) ? sizeof(Range) : sizeof(Range) - 4; }

Result<void> add_buffer(const detail::DeviceState& device, const AnyBuffer& buffer, std::string_view subject,
                        std::vector<BufferUse>& uses) {
    const detail::Region region = GfxInternals::region(buffer);
    if (!device.owns(region)) return device.not_owned(region, subject);
    if (region.bytes == 0) return failure(ErrorKind::invalid_argument, "{} has no elements", subject);
    uses.push_back({region.allocation, false});
    return {};
}

Result<void> check_draw(const detail::DeviceState& device, const Draw& draw, std::vector<BufferUse>& uses) {
    const detail::PipelineState* pipeline = LW_TRY(state_on(device, draw.pipeline, "the pipeline"));
    if (draws_nothing(draw)) return {};
    for (const BindGroup& bindings : draw.bindings) {
        const detail::BindGroupState* group = LW_TRY(state_of(bindings, "a bind group"));
        if (group->pipeline.get() != pipeline) {
            return failure(ErrorKind::invalid_argument,
                           "@group({}) was bound for another pipeline; use this one's bind", group->group);
        }
        // WebGPU does not tell which bindings a shader writes.
        for (const detail::OwnedRegion& memory : group->buffers) uses.push_back({memory.region().allocation, true});
    }
    if (draw.vertices.size() != pipeline->vertex_buffers) {
        return failure(ErrorKind::invalid_argument, "{} takes {} vertex buffers, and {} were given", pipeline->name,
                       pipeline->vertex_buffers, draw.vertices.size());
    }
    for (const AnyBuffer& buffer : draw.vertices) LW_TRY(add_buffer(device, buffer, "a vertex buffer", uses));
    if (const std::size_t bytes = GfxInternals::element_bytes(draw.indices); bytes != 0) {
        if (bytes != 2 && bytes != 4) {
            return failure(ErrorKind::invalid_argument, "an index has 16 or 32 bits, and these have {}", 8 * bytes);
        }
        LW_TRY(add_buffer(device, draw.indices, "the index buffer", uses));
    }
    if (const std::size_t bytes = GfxInternals::region(draw.indirect).bytes; bytes != 0) {
        if (bytes % indirect_stride(draw) != 0) {
            return failure(ErrorKind::invalid_argument, "the indirect buffer has {} bytes, and each draw takes {}",
                           bytes, indirect_stride(draw));
        }
        LW_TRY(add_buffer(device, draw.indirect, "the indirect buffer", uses));
    }
    return {};
}

bool is_same(const AnyBuffer& a, const AnyBuffer& b) {
    const detail::Region left = GfxInternals::region(a);
    const detail::Region right = GfxInternals::region(b);
    return left.allocation == right.allocation && left.offset == right.offset && left.bytes == right.bytes;
}

/// Sets only the state in which `draw` differs from `last`.
void set_resources(WGPURenderPassEncoder pass, const Draw& draw, const Draw& last) {
    const webgpu::Api& wgpu = webgpu::api();
    // wgpu itself drops a pipeline or a bind group that is already set.
    wgpu.RenderPassEncoderSetPipeline(pass, GfxInternals::of(draw.pipeline)->handle.get());
    for (const BindGroup& bindings : draw.bindings) {
        const detail::BindGroupState& group = *GfxInternals::of(bindings);
        wgpu.RenderPassEncoderSetBindGroup(pass, group.group, group.handle.get(), 0, nullptr);
    }
    for (std::uint32_t slot = 0; slot < draw.vertices.size(); ++slot) {
        if (slot < last.vertices.size() && is_same(draw.vertices[slot], last.vertices[slot])) continue;
        const detail::Region region = GfxInternals::region(draw.vertices[slot]);
        wgpu.RenderPassEncoderSetVertexBuffer(pass, slot, buffer_of(region), region.offset, region.bytes);
    }
    if (is_given(draw.indices) && !is_same(draw.indices, last.indices)) {
        const detail::Region region = GfxInternals::region(draw.indices);
        const bool is_short = GfxInternals::element_bytes(draw.indices) == 2;
        wgpu.RenderPassEncoderSetIndexBuffer(pass, buffer_of(region),
                                             is_short ? WGPUIndexFormat_Uint16 : WGPUIndexFormat_Uint32, region.offset,
                                             region.bytes);
    }
}

void set_raster_state(WGPURenderPassEncoder pass, const Draw& draw, const Draw& last, Rectangle whole) {
    const webgpu::Api& wgpu = webgpu::api();
    if (draw.viewport != last.viewport) {
        const auto [x, y, width, height] = draw.viewport.value_or(whole);
        wgpu.RenderPassEncoderSetViewport(pass, x, y, width, height, 0, 1);
    }
    if (draw.scissor != last.scissor) {
        const auto [x, y, width, height] = draw.scissor.value_or(whole);
        wgpu.RenderPassEncoderSetScissorRect(pass, x, y, width, height);
    }
    if (draw.stencil_reference != last.stencil_reference) {
        wgpu.RenderPassEncoderSetStencilReference(pass, draw.stencil_reference);
    }
    if (const std::optional<Colour>& colour = draw.blend_constant) {
        const WGPUColor constant{colour->red, colour->green, colour->blue, colour->alpha};
        wgpu.RenderPassEncoderSetBlendConstant(pass, &constant);
    }
}

void encode_ranges(WGPURenderPassEncoder pass, const Draw& draw) {
    const webgpu::Api& wgpu = webgpu::api();
    const bool is_indexed = is_given(draw.indices);
    const auto encode = [&](const Range& range) {
        if (range.count == 0 || range.instances == 0) return;
        if (is_indexed) {
            wgpu.RenderPassEncoderDrawIndexed(pass, range.count, range.instances, range.first, range.base_vertex,
                                              range.first_instance);
        } else {
            wgpu.RenderPassEncoderDraw(pass, range.count, range.instances, range.first, range.first_instance);
        }
    };
    encode({draw.count, draw.instances});
    std::ranges::for_each(draw.ranges, encode);
    const detail::Region arguments = GfxInternals::region(draw.indirect);
    const auto encode_indirect =
        is_indexed ? wgpu.RenderPassEncoderDrawIndexedIndirect : wgpu.RenderPassEncoderDrawIndirect;
    for (std::size_t offset = 0; offset < arguments.bytes; offset += indirect_stride(draw)) {
        encode_indirect(pass, buffer_of(arguments), arguments.offset + offset);
    }
}

}  // namespace

Result<std::vector<BufferUse>> check_draws(const detail::DeviceState& device, std::span<const Draw> draws) {
    std::vector<BufferUse> uses;
    for (std::size_t index = 0; index < draws.size(); ++index) {
        if (const Result<void> checked = check_draw(device, draws[index], uses); !checked) {
            return std::unexpected(webgpu::explained(checked.error(), text("render: draw {}", index)));
        }
    }
    return uses;
}

void encode_draws(WGPURenderPassEncoder pass, std::span<const Draw> draws, Rectangle whole) {
    const Draw initial;
    const Draw* last = &initial;
    for (const Draw& draw : draws) {
        if (draws_nothing(draw)) continue;
        set_resources(pass, draw, *last);
        set_raster_state(pass, draw, *last, whole);
        encode_ranges(pass, draw);
        last = &draw;
    }
}

}  // namespace lanewise::gfx
