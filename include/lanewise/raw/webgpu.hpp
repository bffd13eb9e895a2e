#pragma once
// All of webgpu.h and wgpu.h, and the WebGPU objects behind Lanewise's. Link `lanewise::webgpu`.
//
// The handles are borrowed: add a reference to keep one longer than its owner, and never destroy or map one. Error
// scopes belong to the device, so push none while another thread uses it. An error that no scope catches comes back
// from the next wait on one of the device's streams.

#include <lanewise/buffer.hpp>
#include <lanewise/device.hpp>
#include <lanewise/result.hpp>
#include <lanewise/stream.hpp>
#include <lanewise/wgsl.hpp>

#if defined(__EMSCRIPTEN__)
#include <webgpu/webgpu.h>
#else
#include <webgpu.h>
#include <wgpu.h>
#endif

#include <cstdint>

namespace lanewise::raw {

struct WebGpuDevice {
    WGPUInstance instance;
    WGPUAdapter adapter;
    WGPUDevice device;
    WGPUQueue queue;
};

struct WebGpuBuffer {
    WGPUBuffer buffer;
    std::uint64_t offset;  ///< In bytes, as is `size`.
    std::uint64_t size;
};

}  // namespace lanewise::raw

namespace lanewise::detail {
Result<raw::WebGpuBuffer> webgpu_buffer(Region region);
}  // namespace lanewise::detail

namespace lanewise::raw {

// Each is an error for an object of another kind of device.

[[nodiscard]] Result<WebGpuDevice> webgpu_handle(const Device& device);

/// The one queue that all of the device's streams share. The call submits their work so far, so what is submitted to
/// the queue next runs after it. Later work on a stream, and a later mark, come after that in turn.
[[nodiscard]] Result<WGPUQueue> webgpu_handle(const Stream& stream);

/// It may be used for storage, uniforms, copies, vertices, indices and indirect arguments.
template <class T>
[[nodiscard]] Result<WebGpuBuffer> webgpu_handle(const BufferSlice<T>& buffer) {
    return detail::webgpu_buffer(region_of(buffer));
}

[[nodiscard]] Result<WGPUComputePipeline> webgpu_handle(const wgsl::Kernel& kernel);

}  // namespace lanewise::raw
