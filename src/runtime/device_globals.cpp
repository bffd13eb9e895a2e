#include "runtime/device_globals.hpp"

#include <lanewise/global.hpp>

#include "runtime/device_state.hpp"
#include "runtime/internals.hpp"

namespace lanewise::detail {

Result<Region> DeviceGlobals::instance(DeviceState& device, const void* variable, std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    Shared<Allocation>& allocation = instances_[{variable, bytes}];
    if (!allocation) allocation = LW_TRY(device.allocate(Place::device, bytes, variable));
    return Region{allocation.get(), 0, bytes};
}

Result<OwnedRegion> instance_of(const Device& device, const void* initial, std::size_t bytes) {
    DeviceState& state = Internals::of(device);
    return OwnedRegion(LW_TRY(state.globals().instance(state, initial, bytes)));
}

}  // namespace lanewise::detail
