#include "runtime/webgpu/steps.hpp"

#include "runtime/webgpu/memory.hpp"

#include <algorithm>
#include <utility>

namespace lanewise::webgpu {
namespace {

std::span<std::byte> host_bytes(detail::Location pinned, std::size_t bytes) {
    return {reinterpret_cast<std::byte*>(pinned.address()), bytes};
}

}  // namespace

Result<void> plan_steps(const Gpu& gpu, const detail::Command& command, std::vector<Step>& steps) {
    if (const auto* call = std::get_if<detail::KernelCall>(&command)) {
        steps.emplace_back(LW_TRY(static_cast<const Program*>(call->program)->invoke(*call)));
        return {};
    }
    const auto& [to, from, bytes] = std::get<detail::Copy>(command);
    if (from.memory->place == detail::Place::pinned) {
        steps.emplace_back(Upload{position_of(to), host_bytes(from, bytes)});
    } else if (to.memory->place == detail::Place::pinned) {
        steps.emplace_back(Download{host_bytes(to, bytes), position_of(from)});
    } else {
        std::vector<Copier::Part> parts = LW_TRY(gpu.copier.plan(position_of(to), position_of(from), bytes));
        for (Copier::Part& part : parts) std::visit([&](auto& step) { steps.emplace_back(std::move(step)); }, part);
    }
    return {};
}

Result<void> bind_steps(Gpu& gpu, std::vector<Step>& steps, const FaultWord& fault) {
    std::vector<std::byte> uniforms;
    std::vector<std::pair<Step*, std::size_t>> offsets;
    for (Step& step : steps) {
        const auto* invocation = std::get_if<Invocation>(&step);
        if (invocation == nullptr) continue;
        offsets.emplace_back(&step, uniforms.size());
        uniforms.insert(uniforms.end(), invocation->uniforms.begin(), invocation->uniforms.end());
        uniforms.resize(round_up(uniforms.size(), binding_alignment));
    }
    Context& context = gpu.context;
    GpuBuffer buffer;
    if (!uniforms.empty()) {
        buffer = LW_TRY(context.make_buffer(WGPUBufferUsage_Uniform | WGPUBufferUsage_CopyDst, uniforms.size()));
        LW_TRY(context.checked([&] {
            api().QueueWriteBuffer(context.queue(), buffer.handle.get(), 0, uniforms.data(), uniforms.size());
        }));
    }
    for (const auto& [step, offset] : offsets) {
        *step = LW_TRY(gpu.binder.bind(std::get<Invocation>(*step), {&buffer, offset}, fault.record));
    }
    return {};
}

Result<void> StepEncoder::operator()(const Invocation& invocation) {
    LW_TRY(timeline_.make_room(invocation.uniforms.size()));
    const Dispatch dispatch =
        LW_TRY(gpu_.binder.bind(invocation, timeline_.stage(invocation.uniforms), fault_->record));
    return (*this)(dispatch);
}

Result<void> StepEncoder::operator()(const Dispatch& dispatch) { return timeline_.dispatch(dispatch, fault_); }

Result<void> StepEncoder::operator()(const WordCopy& copy) {
    timeline_.copy(copy.to, copy.from, copy.bytes);
    return {};
}

Result<void> StepEncoder::operator()(const Upload& upload) {
    // The source is read now, so a queued copy into it must have ended.
    LW_TRY(timeline_.wait(lock_, timeline_.last_to_fill(upload.from)));
    auto [to, from] = upload;
    const auto advance = [&](std::size_t bytes) {
        to.offset += bytes;
        from = from.subspan(bytes);
    };
    if (const std::size_t head = std::min(round_up(to.offset, 4) - to.offset, from.size()); head > 0) {
        LW_TRY(upload_staged(to, from.first(head)));
        advance(head);
    }
    while (from.size() > Timeline::most_staged_bytes / 2) {
        const std::size_t length = std::min(round_down(from.size(), 4), transfer_bytes);
        LW_TRY(timeline_.write(to, from.first(length)));
        LW_TRY(timeline_.pace(lock_));
        advance(length);
    }
    return from.empty() ? Result<void>() : upload_staged(to, from);
}

Result<void> StepEncoder::upload_staged(Position to, std::span<const std::byte> bytes) {
    // With room for the copy's own uniforms, so that no batch ends between the staging and the copy.
    LW_TRY(timeline_.make_room(bytes.size() + 2 * binding_alignment));
    // Nobody minds what is written to a buffer's padding, and whole words need no kernel.
    const bool may_pad = to.offset % 4 == 0 && to.offset + bytes.size() == to.buffer->bytes;
    const std::vector<Copier::Part> parts =
        LW_TRY(gpu_.copier.plan(to, timeline_.stage(bytes), may_pad ? round_up(bytes.size(), 4) : bytes.size()));
    for (const Copier::Part& part : parts) LW_TRY(std::visit(*this, part));
    return {};
}

Result<void> StepEncoder::operator()(const Download& download) {
    for (std::size_t done = 0; done < download.to.size();) {
        if (done > 0) LW_TRY(timeline_.pace(lock_));
        const Position from = download.from + done;
        const std::size_t length = std::min(download.to.size() - done, transfer_bytes - from.offset % 4);
        LW_TRY(timeline_.read(download.to.subspan(done, length), from));
        done += length;
    }
    return {};
}

}  // namespace lanewise::webgpu
