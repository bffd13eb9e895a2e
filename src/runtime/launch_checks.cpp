#include "runtime/launch_checks.hpp"

#include "message/message.hpp"
#include "runtime/allocation.hpp"

#include <limits>
#include <span>

namespace lanewise::detail {
namespace {

Result<void> check_count(const Launch& launch) {
    constexpr std::uint64_t most_threads = std::numeric_limits<std::uint32_t>::max();
    if (launch.group_size == 0) {
        if (launch.count <= most_threads) return {};
        return failure(ErrorKind::invalid_argument,
                       "launch: {} indices for kernel {} are too many; split it into launches of fewer than 2^32",
                       launch.count, launch.kernel->name);
    }
    if (launch.count <= most_threads / launch.group_size) return {};
    return failure(ErrorKind::invalid_argument,
                   "launch: {} groups of {} for kernel {} are too many; split it into launches of fewer than 2^32 "
                   "threads",
                   launch.count, launch.group_size, launch.kernel->name);
}

Result<void> check_disjoint(const Launch& launch, const ViewBinding& view) {
    if (view.count < launch.count) {
        return failure(ErrorKind::invalid_argument,
                       "launch: argument {} of kernel {} is a Disjoint of {} elements, but there are {} indices; "
                       "launch over its size at most",
                       view.position, launch.kernel->name, view.count, launch.count);
    }
    for (const ViewBinding& other : std::span(launch.views, launch.view_count)) {
        if (&other == &view || !overlap(view.region, other.region)) continue;
        return failure(ErrorKind::invalid_argument,
                       "launch: argument {} of kernel {} is a Disjoint, but it overlaps argument {}; "
                       "pass it once, or write to another buffer",
                       view.position, launch.kernel->name, other.position);
    }
    return {};
}

Result<void> check_views(const DeviceState& device, const Launch& launch) {
    for (const ViewBinding& view : std::span(launch.views, launch.view_count)) {
        if (!device.owns(view.region)) {
            return device.not_owned(view.region,
                                    text("launch: argument {} of kernel {}", view.position, launch.kernel->name));
        }
        if (view.access == Access::disjoint) LW_TRY(check_disjoint(launch, view));
    }
    return {};
}

}  // namespace

Result<void> check_version(const KernelInfo& kernel) {
    if (kernel.version == abi_version) return {};
    // No other field can be trusted, not even the name.
    return failure(ErrorKind::unsupported,
                   "launch: the kernel was built for version {} of the kernel interface, and this library has version "
                   "{}; rebuild its file with the lanewise-cc that came with the library",
                   kernel.version, abi_version);
}

Result<void> check_launch(const DeviceState& device, const Launch& launch) {
    LW_TRY(check_version(*launch.kernel));
    LW_TRY(check_count(launch));
    return check_views(device, launch);
}

}  // namespace lanewise::detail
