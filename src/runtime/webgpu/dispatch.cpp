#include "runtime/webgpu/dispatch.hpp"

#include "message/message.hpp"

#include <algorithm>

namespace lanewise::webgpu {
namespace {

/// Those of freed buffers are never asked for again, so all are forgotten now and then.
constexpr std::size_t most_known_groups = 4096;

}  // namespace

void Dispatch::encode(WGPUComputePassEncoder pass) const {
    const Api& wgpu = api();
    wgpu.ComputePassEncoderSetPipeline(pass, pipeline->handle.get());
    for (std::uint32_t group = 0; group < groups->size(); ++group) {
        wgpu.ComputePassEncoderSetBindGroup(pass, group, (*groups)[group].get(), pipeline->is_generated ? 1 : 0,
                                            &uniforms_offset);
    }
    wgpu.ComputePassEncoderDispatchWorkgroups(pass, grid.x, grid.y, grid.z);
}

void Dispatch::encode_as_pass(WGPUCommandEncoder encoder) const {
    const Owned<WGPUComputePassEncoder> pass(api().CommandEncoderBeginComputePass(encoder, nullptr));
    encode(pass.get());
    api().ComputePassEncoderEnd(pass.get());
}

Result<Dispatch> Binder::bind(const Invocation& invocation, Position uniforms, const GpuBuffer& fault_record) {
    const Pipeline& pipeline = *invocation.pipeline;
    std::vector<BindingEntry> entries = invocation.entries;
    std::vector<std::uint64_t> key{pipeline.id};
    key.reserve(1 + 5 * entries.size());
    for (BindingEntry& entry : entries) {
        if (entry.source == BindingEntry::Source::fault_record) entry.buffer = &fault_record;
        if (entry.source == BindingEntry::Source::uniforms) {
            entry.buffer = uniforms.buffer;
            if (!pipeline.is_generated) entry.offset += uniforms.offset;
        }
        key.insert(key.end(), {entry.group, entry.binding, entry.buffer->id, entry.offset, entry.bytes});
    }

    Dispatch dispatch{invocation.pipeline, invocation.grid, nullptr, static_cast<std::uint32_t>(uniforms.offset),
                      invocation.reports_faults};
    if (const auto found = known_.find(key); found != known_.end()) {
        dispatch.groups = found->second;
        return dispatch;
    }
    const Result<void> made = make_groups(pipeline, entries).and_then([&](std::shared_ptr<const BindGroups> groups) {
        dispatch.groups = std::move(groups);
        return pipeline.is_generated ? Result<void>() : try_out(dispatch);
    });
    if (!made) {
        return std::unexpected(explained(made.error(), text("{} refused the bindings of kernel {}, which did not run",
                                                            context_.info().name, pipeline.name)));
    }
    if (known_.size() >= most_known_groups) known_.clear();
    known_.emplace(std::move(key), dispatch.groups);
    return dispatch;
}

Result<std::shared_ptr<const BindGroups>> Binder::make_groups(const Pipeline& pipeline,
                                                              const std::vector<BindingEntry>& entries) {
    auto groups = std::make_shared<BindGroups>();
    if (entries.empty()) return groups;
    const std::uint32_t last_group = std::ranges::max(entries, {}, &BindingEntry::group).group;
    for (std::uint32_t group = 0; group <= last_group; ++group) {
        std::vector<WGPUBindGroupEntry> members;
        for (const BindingEntry& entry : entries) {
            if (entry.group != group) continue;
            members.push_back({.binding = entry.binding,
                               .buffer = entry.buffer->handle.get(),
                               .offset = entry.offset,
                               .size = entry.bytes});
        }
        LW_TRY(context_.checked([&] {
            const Owned<WGPUBindGroupLayout> layout(
                api().ComputePipelineGetBindGroupLayout(pipeline.handle.get(), group));
            const WGPUBindGroupDescriptor descriptor{
                .layout = layout.get(), .entryCount = members.size(), .entries = members.data()};
            groups->emplace_back(api().DeviceCreateBindGroup(context_.device(), &descriptor));
        }));
    }
    return groups;
}

// Missing groups, short buffers and conflicting uses show only when an encoder is finished.
Result<void> Binder::try_out(const Dispatch& dispatch) {
    return context_.checked([&] {
        const Owned<WGPUCommandEncoder> encoder(api().DeviceCreateCommandEncoder(context_.device(), nullptr));
        dispatch.encode_as_pass(encoder.get());
        const Owned<WGPUCommandBuffer> unused(api().CommandEncoderFinish(encoder.get(), nullptr));
    });
}

}  // namespace lanewise::webgpu
