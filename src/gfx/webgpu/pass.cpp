// Queues a render pass.

#include "gfx/formats.hpp"
#include "gfx/webgpu/draws.hpp"
#include "gfx/webgpu/states.hpp"
#include "message/message.hpp"

namespace lanewise::gfx {
namespace {

Result<WGPUTextureView> target_view(const detail::DeviceState& device, const Texture& texture,
                                    std::string_view subject) {
    const detail::TextureState* state = LW_TRY(state_on(device, texture, subject));
    if (state->info.shape == Shape::flat && state->info.levels == 1) return state->view.get();
    return failure(ErrorKind::invalid_argument,
                   "{} has {} layers and {} levels, and a pass draws into one; choose with Texture::layer and level",
                   subject, state->info.layers, state->info.levels);
}

WGPUStoreOp store_operation(bool keep) { return keep ? WGPUStoreOp_Store : WGPUStoreOp_Discard; }
WGPULoadOp load_operation(bool clear) { return clear ? WGPULoadOp_Clear : WGPULoadOp_Load; }

Result<WGPURenderPassColorAttachment> colour_attachment(const detail::DeviceState& device, const ColourTarget& target) {
    const Colour clear = target.clear.value_or(Colour{});
    WGPURenderPassColorAttachment attachment{.depthSlice = WGPU_DEPTH_SLICE_UNDEFINED,
                                             .loadOp = load_operation(target.clear.has_value()),
                                             .storeOp = store_operation(target.keep),
                                             .clearValue = {clear.red, clear.green, clear.blue, clear.alpha}};
    attachment.view = LW_TRY(target_view(device, target.texture, "render: a colour target"));
    if (target.resolve)
        attachment.resolveTarget = LW_TRY(target_view(device, target.resolve, "render: a resolve target"));
    return attachment;
}

Result<WGPURenderPassDepthStencilAttachment> depth_attachment(const detail::DeviceState& device,
                                                              const DepthTarget& target) {
    WGPURenderPassDepthStencilAttachment attachment{.depthLoadOp = load_operation(target.clear.has_value()),
                                                    .depthStoreOp = store_operation(target.keep),
                                                    .depthClearValue = target.clear.value_or(0)};
    attachment.view = LW_TRY(target_view(device, target.texture, "render: the depth target"));
    const FormatFacts format = facts_of(target.texture.info().format);
    if (!format.has_depth()) {
        return failure(ErrorKind::invalid_argument, "render: the depth target is of {}, which has no depth",
                       format.name);
    }
    if (format.kind == FormatFacts::Kind::depth_stencil) {
        attachment.stencilLoadOp = load_operation(target.clear_stencil.has_value());
        attachment.stencilStoreOp = attachment.depthStoreOp;
        attachment.stencilClearValue = target.clear_stencil.value_or(0);
    }
    return attachment;
}

}  // namespace

Result<void> render(const Stream& stream, const Pass& pass) {
    detail::StreamState& queue = *LW_TRY(stream_for(stream, "render"));
    if (pass.colours.empty() && !pass.depth) {
        return failure(ErrorKind::invalid_argument, "render: the pass has no target; give it `colours` or `depth`");
    }
    const std::uint32_t most = webgpu::gpu_of(queue.device.backend()).context.adapter.limits.maxColorAttachments;
    if (pass.colours.size() > most) {
        return failure(ErrorKind::invalid_argument, "render: there are {} colour targets, of {} at most",
                       pass.colours.size(), most);
    }
    std::vector<WGPURenderPassColorAttachment> colours;
    colours.reserve(pass.colours.size());
    for (const ColourTarget& target : pass.colours) colours.push_back(LW_TRY(colour_attachment(queue.device, target)));
    WGPURenderPassDepthStencilAttachment depth{};
    if (pass.depth) depth = LW_TRY(depth_attachment(queue.device, *pass.depth));
    const WGPURenderPassDescriptor descriptor{.colorAttachmentCount = colours.size(),
                                              .colorAttachments = colours.data(),
                                              .depthStencilAttachment = pass.depth ? &depth : nullptr};
    const TextureOptions& size = (pass.depth ? pass.depth->texture : pass.colours.front().texture).info();

    const std::vector<BufferUse> uses = LW_TRY(check_draws(queue.device, pass.draws));
    return queue_work(queue, "render: nothing was drawn", uses, [&](webgpu::Timeline& timeline) {
        return timeline.encode_apart([&](WGPUCommandEncoder encoder) {
            const webgpu::Owned<WGPURenderPassEncoder> open(
                webgpu::api().CommandEncoderBeginRenderPass(encoder, &descriptor));
            encode_draws(open.get(), pass.draws, {0, 0, size.width, size.height});
            webgpu::api().RenderPassEncoderEnd(open.get());
        });
    });
}

}  // namespace lanewise::gfx
