#include "runtime/stream_memory.hpp"

#include "runtime/device_state.hpp"

namespace lanewise::detail {

Result<Region> StreamMemory::region(DeviceState& device) {
    Allocation* kept = allocation();
    if (kept == nullptr) {
        // With no lock held, since an allocation may wait for streams.
        const Shared<Allocation> made = LW_TRY(device.allocate_unpooled(bytes_));
        made->belongs_to_stream = true;
        const std::scoped_lock lock(mutex_);
        if (!allocation_) allocation_ = made;
        kept = allocation_.get();
    }
    return Region{kept, 0, bytes_};
}

Allocation* StreamMemory::allocation() {
    const std::scoped_lock lock(mutex_);
    return allocation_.get();
}

}  // namespace lanewise::detail
