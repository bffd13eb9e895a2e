#pragma once
// The CUDA objects behind Lanewise's, and Lanewise's over those of other libraries. No CUDA header is needed, and the
// handles have the types that CUDA's headers give them. Each call is an error for another kind of device.
//
// Other libraries' work on an exposed or adopted stream is in order with that stream's own. A `read` of an exposed or
// adopted buffer waits for all such streams, and if the buffer is dropped it lives until their work so far has ended.

#include <lanewise/buffer.hpp>
#include <lanewise/detail/owned_region.hpp>
#include <lanewise/device.hpp>
#include <lanewise/result.hpp>
#include <lanewise/stream.hpp>

#include <cstddef>
#include <functional>
#include <type_traits>
#include <utility>

struct CUctx_st;
struct CUstream_st;

namespace lanewise::detail {
Result<void*> cuda_address(Region region);
Result<OwnedRegion> adopt_cuda_bytes(const Device& device, void* first, std::size_t count, std::size_t element_bytes,
                                     std::size_t alignment, std::function<void()> release);
}  // namespace lanewise::detail

namespace lanewise::raw {

struct CudaDevice {
    int ordinal;        ///< For cudaSetDevice.
    CUctx_st* context;  ///< The primary context, which the runtime API and its libraries use too.
};

/// Also makes the context the calling thread's, so that a library that is called next uses this device.
[[nodiscard]] Result<CudaDevice> cuda_handle(const Device& device);

/// A `cudaStream_t` or `CUstream`, valid while a handle to the stream lives. Never destroy it.
[[nodiscard]] Result<CUstream_st*> cuda_handle(const Stream& stream);

/// The device pointer to the first element.
template <class T>
[[nodiscard]] Result<T*> cuda_handle(const BufferSlice<T>& buffer) {
    return static_cast<T*>(LW_TRY(detail::cuda_address(region_of(buffer))));
}

// `release` is called once, when no handle and no queued work needs what was adopted, and never if the adoption fails.
// It may run on any thread that uses the device, and must neither throw nor call Lanewise. Without it, the owner keeps
// the thing alive for that long.

/// A buffer over `count` elements of the device's memory, or of managed memory, that another library allocated.
template <detail::Plain T>
    requires(!std::is_const_v<T>)
[[nodiscard]] Result<BufferSlice<T>> adopt_cuda_memory(const Device& device, T* first, std::size_t count,
                                                       std::function<void()> release = {}) {
    struct Adopted : BufferSlice<T> {
        explicit Adopted(detail::OwnedRegion memory) : BufferSlice<T>(std::move(memory)) {}
    };
    return BufferSlice<T>(
        Adopted(LW_TRY(detail::adopt_cuda_bytes(device, first, count, sizeof(T), alignof(T), std::move(release)))));
}

/// A Stream over another library's; null is the legacy default stream. While it lives, the same handle gives the same
/// Stream. Its events and recordings, and the buffers that it has used, keep it alive too.
[[nodiscard]] Result<Stream> adopt_cuda_stream(const Device& device, CUstream_st* stream,
                                               std::function<void()> release = {});

}  // namespace lanewise::raw
