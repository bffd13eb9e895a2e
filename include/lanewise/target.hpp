#pragma once
// What a kernel can ask of, and say to, the target that it is being built for.

#include <lanewise/detail/placeholders.hpp>

#include <cstdint>

namespace lanewise {

namespace target {

enum class Feature : std::uint8_t {
    cpu,     ///< The `cpu` and `check` devices.
    ptx,     ///< Any NVIDIA GPU.
    sm_80,   ///< Ampere or later.
    sm_90,   ///< Hopper or later.
    sm_90a,  ///< Hopper itself.
    avx2,    ///< The `cpu` device, with x86-64-v3 or later.
    avx512,  ///< The `cpu` device, with x86-64-v4.
    wgsl,    ///< The `webgpu` device.
    check,   ///< The `check` device.
};

/// A constant in each image of a kernel, so the branch not taken is never built. False in host code.
inline bool has(Feature feature) { return detail::lanewise_target_has(static_cast<std::uint32_t>(feature)); }

/// Builds the calling kernel only for targets with one of these features. Launching it elsewhere is an error.
template <Feature... Features>
    requires(sizeof...(Features) > 0)
void only() {
    detail::lanewise_target_only(((1U << static_cast<std::uint32_t>(Features)) | ...));
}

}  // namespace target

/// Caps the calling kernel's registers, so that this many of its groups fit on one multiprocessor.
template <std::uint32_t ResidentGroups>
    requires(ResidentGroups > 0)
void launch_bounds() {
    detail::lanewise_launch_bounds(ResidentGroups);
}

/// Programmatic dependent launch: a kernel that calls this may start while earlier launches on its stream still run.
/// Until the call returns, a thread may write no buffer, and read only what those launches leave unchanged.
inline void wait_for_previous_launch() { detail::lanewise_wait_for_previous_launch(); }

/// Lets the next launch start, once every group has called this or ended, if it calls wait_for_previous_launch.
inline void allow_next_launch() { detail::lanewise_allow_next_launch(); }

}  // namespace lanewise

#define LW_DETAIL_PRAGMA(...) _Pragma(#__VA_ARGS__)

#ifdef __clang__
/// Before a loop: unroll it completely.
#define LW_UNROLL LW_DETAIL_PRAGMA(unroll)
/// Before a loop: unroll it `count` times; 1 keeps it rolled.
#define LW_UNROLL_BY(count) LW_DETAIL_PRAGMA(unroll(count))
#else
#define LW_UNROLL
#define LW_UNROLL_BY(count)
#endif
