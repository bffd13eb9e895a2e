#pragma once
// The `cuda` devices, through the driver alone.

#include "runtime/backend.hpp"

#include <cstdint>
#include <memory>
#include <vector>

namespace lanewise::cuda {

/// The oldest architecture that kernels are built for: Turing.
inline constexpr std::uint32_t oldest_capability = 75;

/// Empty where the driver is absent or broken; `open_backend` says which.
std::vector<DeviceInfo> list_devices();
Result<std::unique_ptr<detail::Backend>> open_backend(std::uint32_t ordinal);

class Context;
/// `backend` came from `open_backend`.
Context& context_of(detail::Backend& backend);

}  // namespace lanewise::cuda
