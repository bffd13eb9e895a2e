#pragma once

#include <lanewise/lanewise.hpp>

#include "llm/engine/geometry.hpp"

#include <algorithm>
#include <cstdint>

namespace lanewise::llm {

/// How the heavy kernels divide their work.
enum class Schedule : std::uint8_t {
    cuda,    ///< Hundreds of threads share a tile or a head, and launches overlap. The CPU can run it too, slowly.
    webgpu,  ///< Likewise, but within WebGPU's default limits, and in many small groups since launches do not overlap.
    cpu,     ///< One thread takes a tile or a head, with SIMD.
};

/// The shared memory of a group that has half of a Hopper multiprocessor, less a little for its own arrays.
inline constexpr std::uint32_t seat_bytes = 104 * 1024;

/// Where the engine's kernels run, and how.
struct Launcher {
    Stream stream;
    Schedule schedule;
    std::uint32_t compute_units;
    /// The `cpu` device has the GPUs' kernels for one token, to test them, but not those for a batch.
    bool has_gpu_kernels = true;
    bool is_hopper = false;
    std::uint32_t subgroup_size = 32;

    /// On Hopper, each multiprocessor holds a group of this launch and one of the next. A launch with fewer groups, or
    /// smaller ones, would leave gaps that put two groups of a later launch side by side, where both would be slow, and
    /// so on for the rest of the pass. So for one token the groups are padded to fill a seat on every multiprocessor.
    /// The kernel starts with `is_spare`, and has `own_bytes` of shared arrays, if that is more than a few KiB.
    template <std::uint32_t Threads>
    [[nodiscard]] Groups<Threads> seated(Groups<Threads> grid, std::uint32_t tokens,
                                         std::uint32_t own_bytes = 0) const {
        if (!is_hopper || tokens != 1) return grid;
        return Groups<Threads>{round_up(grid.count, compute_units), seat_bytes - std::min(own_bytes, seat_bytes)};
    }

    static Launcher for_device(const Device& device) {
        const DeviceInfo& info = device.info();
        const Schedule schedule = info.kind == DeviceKind::cuda     ? Schedule::cuda
                                  : info.kind == DeviceKind::webgpu ? Schedule::webgpu
                                                                    : Schedule::cpu;
        return {device.stream(),
                schedule,
                info.compute_units,
                info.kind != DeviceKind::cpu,
                info.compute_capability == 90,
                info.subgroup_size};
    }
};

/// Opens a kernel whose groups beyond the first `busy` only hold a seat, until the launch before has ended.
template <std::uint32_t Threads>
bool is_spare(Group<Threads> group, std::uint32_t busy) {
    allow_next_launch();
    // A kernel that does not use its dynamic shared memory gets none.
    if (target::has(target::Feature::sm_90))
        ptx<"">(shared_address(group.template dynamic_shared<float>().unchecked().data()));
    if (group.id() < busy) return false;
    wait_for_previous_launch();
    return true;
}

/// `optional`, or where there is no such buffer, none of the elements of `other`: a kernel sees an empty view.
inline Result<BufferSlice<float>> or_empty(const BufferSlice<float>& optional, const BufferSlice<float>& other) {
    return optional.size() != 0 ? optional : other.slice(0, 0);
}

}  // namespace lanewise::llm
