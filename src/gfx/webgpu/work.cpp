#include "gfx/webgpu/work.hpp"

#include "runtime/allocation.hpp"
#include "runtime/internals.hpp"
#include "runtime/webgpu/memory.hpp"
#include "runtime/webgpu/queue.hpp"
#include "runtime/webgpu/wgsl_kernel.hpp"

#include <tuple>

namespace lanewise::gfx {

Result<detail::StreamState*> stream_for(const Stream& stream, std::string_view operation) {
    detail::StreamState* state = LW_TRY(detail::Internals::of(stream));
    std::ignore = LW_TRY(detail::gpu_for(state->device, operation));
    LW_TRY(state->ready_for(operation));
    return state;
}

Result<void> queue_work(detail::StreamState& stream, std::string_view subject, std::span<const BufferUse> uses,
                        const std::function<Result<void>(webgpu::Timeline&)>& work) {
    const auto add = [&](detail::Queue& queue) { return static_cast<webgpu::Queue&>(queue).add(work); };
    const auto note = [&](std::uint64_t sequence) {
        for (const BufferUse& use : uses) use.allocation->note_use(stream, sequence, use.writes);
    };
    return stream.enqueue(add, note).transform_error(
        [&](const Error& error) { return webgpu::explained(error, subject); });
}

WGPUBuffer buffer_of(detail::Region region) { return webgpu::position_of(start_of(region)).buffer->handle.get(); }

}  // namespace lanewise::gfx
