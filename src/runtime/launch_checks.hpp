#pragma once

#include <lanewise/detail/launch.hpp>

#include "runtime/device_state.hpp"

namespace lanewise::detail {

/// Until this holds, nothing else of the kernel may be read.
Result<void> check_version(const KernelInfo& kernel);

/// What holds on any device and for any image: the kernel's version, the count, and the views' owners and ranges.
Result<void> check_launch(const DeviceState& device, const Launch& launch);

}  // namespace lanewise::detail
