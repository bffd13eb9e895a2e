#pragma once

#include <lanewise/lanewise.hpp>

#include <cstdint>

namespace lanewise::llm {

/// How the heavy kernels divide their work.
enum class Schedule : std::uint8_t {
    cuda,    ///< Hundreds of threads share a tile or a head, and launches overlap. The CPU can run it too, slowly.
    webgpu,  ///< Likewise, but within WebGPU's default limits, and in many small groups since launches do not overlap.
    cpu,     ///< One thread takes a tile or a head, with SIMD.
};

/// Where the engine's kernels run, and how.
struct Launcher {
    Stream stream;
    Schedule schedule;
    std::uint32_t compute_units;
    /// The `cpu` device has the GPUs' kernels for one token, to test them, but not those for a batch.
    bool has_gpu_kernels = true;

    static Launcher for_device(const Device& device) {
        const DeviceInfo& info = device.info();
        const Schedule schedule = info.kind == DeviceKind::cuda     ? Schedule::cuda
                                  : info.kind == DeviceKind::webgpu ? Schedule::webgpu
                                                                    : Schedule::cpu;
        return {device.stream(), schedule, info.compute_units, info.kind != DeviceKind::cpu};
    }
};

/// `optional`, or where there is no such buffer, none of the elements of `other`: a kernel sees an empty view.
inline Result<BufferSlice<float>> or_empty(const BufferSlice<float>& optional, const BufferSlice<float>& other) {
    return optional.size() != 0 ? optional : other.slice(0, 0);
}

}  // namespace lanewise::llm
