#pragma once
// How the parallel algorithms share out their elements.

#include <lanewise/detail/algo/elements.hpp>
#include <lanewise/device.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace lanewise::algo::detail::parallel {

struct Tuning {
    std::uint32_t threads;
    std::uint32_t registers;            ///< For a thread's elements. A small element takes a whole one.
    std::uint32_t resident_groups = 0;  ///< To cap the registers for, where elements are of one word at most.
    std::uint32_t most_groups = 0;      ///< Of a reduction's first launch.
};

// On a GPU.
inline constexpr Tuning transform_tuning{.threads = 256, .registers = 8};
inline constexpr Tuning reduce_tuning{.threads = 256, .registers = 32, .most_groups = 8192};
inline constexpr Tuning scan_tuning{.threads = 256, .registers = 32, .resident_groups = 4};
inline constexpr Tuning select_tuning{.threads = 256, .registers = 16};
inline constexpr Tuning histogram_tuning{.threads = 256, .registers = 16};

/// Elements beyond this size get small groups, so that a value from each subgroup fits in shared memory.
inline constexpr std::size_t large_element_bytes = 32;
inline constexpr std::uint32_t large_element_threads = 64;

inline constexpr std::uint32_t histogram_groups_per_unit = 8;
/// More bins than this are counted in device memory, not in each group's own.
inline constexpr std::uint32_t most_shared_bins = 12 * 1024;

// On `cpu`, where a group is one thread and its tile one loop.
inline constexpr std::size_t cpu_tile_bytes = 128 * 1024;
/// A commutative reduction keeps this much in running totals, for the compiler to vectorise.
inline constexpr std::size_t cpu_accumulator_bytes = 128;
/// Other reductions, and scans, combine this many neighbours apart from the running total, to shorten its chain.
inline constexpr std::uint32_t cpu_block = 4;
/// A scan makes its running total afresh after this many elements, so that a float's errors do not pile up.
inline constexpr std::uint32_t cpu_chunk = 256;

/// A group's tile: each thread has `rows` runs of `length` elements, striped.
struct TileShape {
    std::uint32_t threads;
    std::uint32_t rows;
    std::uint32_t length;
    std::uint32_t resident_groups = 0;

    [[nodiscard]] constexpr std::uint32_t items() const { return rows * length; }
    [[nodiscard]] constexpr std::uint32_t size() const { return threads * items(); }
};

/// For runs of `length` elements, of which the largest has `bytes`.
constexpr TileShape shape_for(Tuning tuning, std::size_t bytes, std::uint32_t length) {
    const auto registers = static_cast<std::uint32_t>((bytes + 3) / 4) * length;
    return {bytes > large_element_bytes ? large_element_threads : tuning.threads,
            std::max(tuning.registers / registers, 1U), length, bytes <= 4 ? tuning.resident_groups : 0};
}

/// For a kernel that moves or holds elements of each of these types.
template <class... Elements>
constexpr TileShape shape_for(Tuning tuning) {
    return shape_for(tuning, std::max({sizeof(Elements)...}), std::min({run_length_of<Elements>...}));
}

template <class... Elements>
inline constexpr std::uint32_t cpu_tile_size =
    std::max<std::size_t>(cpu_tile_bytes / std::max({sizeof(Elements)...}), 64);

/// `check` runs a GPU's kernels, since those are the ones that can race.
inline bool runs_loops(const DeviceInfo& device) { return device.kind == DeviceKind::cpu; }

inline void only_on_gpus() { target::only<target::Feature::ptx, target::Feature::wgsl, target::Feature::check>(); }
template <std::uint32_t ResidentGroups>
void cap_registers() {
    if constexpr (ResidentGroups > 0) launch_bounds<ResidentGroups>();
}
inline void only_on_cpu() { target::only<target::Feature::cpu>(); }

}  // namespace lanewise::algo::detail::parallel
