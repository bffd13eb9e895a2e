#pragma once

#include "support/outcome.hpp"

#include <lanewise/device.hpp>

#include <catch2/catch_test_macros.hpp>

#include <cstdlib>
#include <string_view>

namespace lanewise::test {

/// The adapter that LANEWISE_DEVICE names, or else the best. It skips the test where that names another kind.
inline Device webgpu_device() {
    const char* setting = std::getenv("LANEWISE_DEVICE");
    const std::string_view name = setting != nullptr && *setting != '\0' ? setting : "webgpu";
    if (!name.starts_with("webgpu")) SKIP("LANEWISE_DEVICE is not a WebGPU device");
    return must(Device::open(name));
}

}  // namespace lanewise::test
