#pragma once
// How much of this machine the process may use.

#include <lanewise/result.hpp>

#include "runtime/host/system.hpp"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace lanewise::host {

struct CgroupLimits {
    std::optional<std::uint64_t> memory_bytes;
    std::optional<std::uint64_t> cores;  ///< Rounded up.
};

/// The tightest limits on the process's control group and those above it, in either version of cgroups.
/// `root` is put before /proc and /sys.
CgroupLimits cgroup_limits(const std::string& root = "");

/// LANEWISE_THREADS, else the cores that the process's affinity and quota allow.
Result<std::uint32_t> thread_count();

/// Physical memory, or the control group's limit if that is less.
std::size_t memory_limit();

/// From a /proc file of `key: value` lines, the first such value.
std::optional<std::string> system_field(const std::string& path, std::string_view key);

}  // namespace lanewise::host
