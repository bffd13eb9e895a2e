#pragma once
// Drawing and texture transfers as a stream's work: in its order, with their buffers alive until they end.

#include "runtime/stream_state.hpp"
#include "runtime/webgpu/timeline.hpp"

#include <lanewise/stream.hpp>

#include <functional>
#include <span>
#include <string_view>

namespace lanewise::gfx {

struct BufferUse {
    detail::Allocation* allocation;
    bool writes;
};

/// The stream, if it is on a WebGPU device that works and is not being recorded.
Result<detail::StreamState*> stream_for(const Stream& stream, std::string_view operation);

/// Calls `work` with the context's lock. An error of its own begins with `subject`.
Result<void> queue_work(detail::StreamState& stream, std::string_view subject, std::span<const BufferUse> uses,
                        const std::function<Result<void>(webgpu::Timeline&)>& work);

WGPUBuffer buffer_of(detail::Region region);

}  // namespace lanewise::gfx
