#include "runtime/webgpu/memory.hpp"

#include "message/message.hpp"

#include <utility>

namespace lanewise::webgpu {

DeviceMemory::DeviceMemory(Context& context, cpu::MemoryBudget& budget, GpuBuffer made)
    : Memory(detail::Place::device, 0), buffer(std::move(made)), context_(context), budget_(budget) {}

Result<std::unique_ptr<DeviceMemory>> DeviceMemory::allocate(Context& context, cpu::MemoryBudget& budget,
                                                             std::size_t bytes) {
    const DeviceInfo& device = context.info();
    if (bytes > device.max_buffer_bytes && bytes <= budget.left()) {
        return failure(ErrorKind::out_of_memory,
                       "alloc: {} is out of memory for one buffer: {} bytes were asked for, and its largest has {}; "
                       "use several buffers",
                       device.name, bytes, device.max_buffer_bytes);
    }
    if (bytes > device.max_buffer_bytes || !budget.take(bytes)) {
        return failure(ErrorKind::out_of_memory,
                       "alloc: {} is out of memory: {} bytes were asked for, and {} MiB of its {} MiB are free; "
                       "drop other buffers, or ask for less",
                       device.name, bytes, budget.left() >> 20, budget.total >> 20);
    }
    constexpr BufferUsage usage = WGPUBufferUsage_Storage | WGPUBufferUsage_Uniform | WGPUBufferUsage_CopySrc |
                                  WGPUBufferUsage_CopyDst | WGPUBufferUsage_Vertex | WGPUBufferUsage_Index |
                                  WGPUBufferUsage_Indirect;
    const Lock lock = context.lock();
    Result<GpuBuffer> made = context.make_buffer(usage, bytes);
    if (made) return std::unique_ptr<DeviceMemory>(new DeviceMemory(context, budget, std::move(*made)));
    budget.give_back(bytes);
    return std::unexpected(explained(made.error(), "alloc"));
}

DeviceMemory::~DeviceMemory() {
    const Lock lock = context_.lock();
    // To release it would not be enough, since remembered bind groups refer to it.
    if (context_.usable()) api().BufferDestroy(buffer.handle.get());
    budget_.give_back(buffer.bytes);
}

}  // namespace lanewise::webgpu
