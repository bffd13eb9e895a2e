#pragma once

#include "runtime/backend.hpp"
#include "runtime/cpu/memory.hpp"
#include "runtime/webgpu/context.hpp"

namespace lanewise::webgpu {

/// A buffer has no address. Its Memory's is 0, so a Location's is its offset.
class DeviceMemory final : public detail::Memory {
public:
    /// WebGPU does not say what is free, and a driver may page before it refuses. So the device keeps its own count.
    static Result<std::unique_ptr<DeviceMemory>> allocate(Context& context, cpu::MemoryBudget& budget,
                                                          std::size_t bytes);
    /// Needs: no batch that is still open uses the buffer.
    ~DeviceMemory() override;

    const GpuBuffer buffer;

private:
    DeviceMemory(Context& context, cpu::MemoryBudget& budget, GpuBuffer made);

    Context& context_;
    cpu::MemoryBudget& budget_;
};

/// Not for pinned memory.
inline Position position_of(detail::Location location) {
    return {&static_cast<const DeviceMemory*>(location.memory)->buffer, location.offset};
}

}  // namespace lanewise::webgpu
