#pragma once
// The `webgpu` devices, through wgpu-native.

#include "runtime/backend.hpp"

#include <cstdint>
#include <memory>
#include <vector>

namespace lanewise::webgpu {

/// Hardware first. Empty where wgpu-native or a driver is absent; `open_backend` says which.
std::vector<DeviceInfo> list_devices();
/// Whether `webgpu:0` is a GPU. On a machine with none, this loads nothing.
bool has_hardware();
Result<std::unique_ptr<detail::Backend>> open_backend(std::uint32_t ordinal);

}  // namespace lanewise::webgpu
