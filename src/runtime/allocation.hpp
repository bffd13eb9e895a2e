#pragma once
// A buffer's memory, and the work that uses it. Work does not hold a reference to an allocation:
// the allocation remembers each stream's last sequence number, so a launch leaves nothing to clean up.

#include "runtime/backend.hpp"
#include "runtime/counted.hpp"
#include "runtime/host/spin_lock.hpp"

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

namespace lanewise::detail {

class Allocation : public Counted {
public:
    Allocation(DeviceState& device, std::unique_ptr<Memory> memory, std::size_t bytes)
        : device(device), memory(std::move(memory)), bytes(bytes) {}

    void note_use(StreamState& stream, std::uint64_t sequence, bool writes);
    /// Until `forget_recording`, each replay counts as a use, without the replay having to say so.
    void note_recording(const RecordingState& recording, bool writes);
    void forget_recording(const RecordingState& recording);

    /// The streams that have written here since a wait on them last had the chance to report a fault.
    std::vector<Shared<StreamState>> unreported_writers();

    struct Use {
        Shared<StreamState> stream;
        std::uint64_t last_use = 0;
        std::uint64_t last_write = 0;
    };
    /// Only for an allocation with no reference left, whose uses can no longer change.
    [[nodiscard]] const std::vector<Use>& final_uses() const { return uses_; }

    DeviceState& device;
    const std::unique_ptr<Memory> memory;
    const std::size_t bytes;
    std::atomic<bool> exposed = false;  ///< Another library has its address; see exposed_streams.hpp.
    bool belongs_to_stream = false;     ///< Its uses are not noted, since they would keep its owner alive for ever.

private:
    struct RecordedUse {
        const RecordingState* recording;
        bool writes;
    };

    void add_use(StreamState& stream, std::uint64_t sequence, bool writes);

    host::SpinLock mutex_;
    std::vector<Use> uses_;
    std::vector<RecordedUse> recorded_uses_;
};

inline Location start_of(Region region) { return {region.allocation->memory.get(), region.offset}; }

inline bool overlap(Region a, Region b) {
    if (a.bytes == 0 || b.bytes == 0) return false;
    // Memory that has been in another library's hands may have come back as a second allocation.
    if (a.allocation != b.allocation && !(a.allocation->exposed && b.allocation->exposed)) return false;
    const std::uint64_t start_of_a = start_of(a).address();
    const std::uint64_t start_of_b = start_of(b).address();
    return start_of_a < start_of_b + b.bytes && start_of_b < start_of_a + a.bytes;
}

}  // namespace lanewise::detail
