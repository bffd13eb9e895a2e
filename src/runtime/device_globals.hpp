#pragma once
// One device's instances of Globals and Constants. Each is made at its first use, and stays for the device's life.

#include "runtime/allocation.hpp"

#include <map>
#include <mutex>
#include <utility>

namespace lanewise::detail {

class DeviceGlobals {
public:
    /// `variable` is the host's object, which is nothing but the initial value.
    Result<Region> instance(DeviceState& device, const void* variable, std::size_t bytes);

private:
    std::mutex mutex_;
    std::map<std::pair<const void*, std::size_t>, Shared<Allocation>> instances_;
};

}  // namespace lanewise::detail
