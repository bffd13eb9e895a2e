#pragma once
// A buffer's memory, and the work that uses it. Work does not hold a reference to an allocation:
// the allocation remembers each stream's last sequence number, so a launch leaves nothing to clean up.

#include "runtime/backend.hpp"
#include "runtime/counted.hpp"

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

private:
    struct RecordedUse {
        const RecordingState* recording;
        bool writes;
    };

    void add_use(StreamState& stream, std::uint64_t sequence, bool writes);

    std::mutex mutex_;
    std::vector<Use> uses_;
    std::vector<RecordedUse> recorded_uses_;
};

inline Location start_of(Region region) { return {region.allocation->memory.get(), region.offset}; }

inline bool overlap(Region a, Region b) {
    return a.allocation == b.allocation && a.bytes > 0 && b.bytes > 0 && a.offset < b.offset + b.bytes &&
           b.offset < a.offset + a.bytes;
}

}  // namespace lanewise::detail
