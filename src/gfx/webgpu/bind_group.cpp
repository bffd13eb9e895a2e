// Binds resources to a pipeline's variables.

#include "gfx/webgpu/states.hpp"
#include "gfx/webgpu/work.hpp"
#include "message/message.hpp"
#include "runtime/allocation.hpp"
#include "runtime/webgpu/wgsl_kernel.hpp"

namespace lanewise::gfx {
namespace {

/// Fills in one entry, and adds what must stay alive for it.
struct EntryMaker {
    detail::DeviceState& device;
    webgpu::Context& context;
    std::string subject;
    WGPUBindGroupEntry& entry;
    std::vector<detail::OwnedRegion>& buffers;
    std::vector<webgpu::GpuBuffer>& uniforms;

    Result<void> operator()(const detail::OwnedRegion& memory) const {
        const detail::Region region = memory.region();
        if (!device.owns(region)) return device.not_owned(region, subject);
        if (region.bytes == 0) {
            return failure(ErrorKind::invalid_argument, "{} has no elements, and WebGPU binds one at least", subject);
        }
        entry.buffer = buffer_of(region);
        entry.offset = region.offset;
        // A binding is of whole words, and a buffer has padding for its last.
        const bool reaches_end = region.offset + region.bytes == region.allocation->bytes;
        entry.size = reaches_end ? host::round_up(region.bytes, 4) : region.bytes;
        buffers.push_back(memory);
        return {};
    }

    Result<void> operator()(const Texture& texture) const {
        entry.textureView = LW_TRY(state_on(device, texture, subject))->view.get();
        return {};
    }

    Result<void> operator()(const Sampler& sampler) const {
        entry.sampler = LW_TRY(state_on(device, sampler, subject))->handle.get();
        return {};
    }

    /// The value gets a buffer that nothing else uses, so it may be written ahead of the queued work.
    Result<void> operator()(std::vector<std::byte> value) const {
        value.resize(host::round_up(value.size(), 16));
        const webgpu::Lock lock = context.lock();
        uniforms.push_back(
            LW_TRY(context.make_buffer(WGPUBufferUsage_Uniform | WGPUBufferUsage_CopyDst, value.size())));
        entry.buffer = uniforms.back().handle.get();
        entry.size = value.size();
        return context.checked(
            [&] { webgpu::api().QueueWriteBuffer(context.queue(), entry.buffer, 0, value.data(), value.size()); });
    }
};

}  // namespace

Result<BindGroup> Pipeline::bind(const std::vector<Binding>& bindings, std::uint32_t group) const {
    const detail::PipelineState& pipeline = *LW_TRY(state_of(*this, "bind: the pipeline"));
    webgpu::Context& context = LW_TRY(detail::gpu_for(pipeline.device, "bind"))->context;
    const std::string subject = text("bind: @group({}) of {}", group, pipeline.name);

    detail::BindGroupState state{.pipeline = state_, .group = group};
    std::vector<WGPUBindGroupEntry> entries(bindings.size());
    std::vector<webgpu::GpuBuffer> uniforms;
    for (std::uint32_t index = 0; index < bindings.size(); ++index) {
        WGPUBindGroupEntry& entry = entries[index];
        entry.binding = detail::GfxInternals::place(bindings[index]).value_or(index);
        const EntryMaker maker{pipeline.device, context,       text("{}: @binding({})", subject, entry.binding),
                               entry,           state.buffers, uniforms};
        LW_TRY(pipeline.device.watch(std::visit(maker, detail::GfxInternals::resource(bindings[index]))));
    }
    LW_TRY(create_on(pipeline.device, subject, [&](webgpu::Context&) {
        const webgpu::Owned<WGPUBindGroupLayout> layout(
            webgpu::api().RenderPipelineGetBindGroupLayout(pipeline.handle.get(), group));
        const WGPUBindGroupDescriptor descriptor{
            .layout = layout.get(), .entryCount = entries.size(), .entries = entries.data()};
        state.handle.reset(webgpu::api().DeviceCreateBindGroup(context.device(), &descriptor));
    }));
    return detail::GfxInternals::handle_of<BindGroup>(std::move(state));
}

}  // namespace lanewise::gfx
