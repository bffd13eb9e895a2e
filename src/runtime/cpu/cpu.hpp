#pragma once
// The `cpu` device: kernels as vectorised loops on a pool of threads.

#include "runtime/backend.hpp"

#include <memory>
#include <vector>

namespace lanewise::cpu {

/// Empty only where a setting in the environment is bad; `open_backend` says which.
std::vector<DeviceInfo> list_devices();
Result<DeviceInfo> describe();
Result<std::unique_ptr<detail::Backend>> open_backend();

/// The highest level that the processor has, or LANEWISE_CPU_LEVEL if that is lower.
Result<detail::CpuLevel> usable_level();

}  // namespace lanewise::cpu
