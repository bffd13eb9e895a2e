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
#include <utility>
#include <vector>

namespace lanewise::detail {

/// What a new allocation must hold.
enum class Contents : std::uint8_t { zeros, any };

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
    /// With each recording's last replay, and other libraries' work. A stream may be listed more than once.
    std::vector<Use> uses();
    // Only for an allocation with no reference left, whose uses can no longer change.
    [[nodiscard]] const std::vector<Use>& final_uses() const { return uses_; }
    std::vector<Use> take_final_uses() { return std::exchange(uses_, {}); }

    /// For a new allocation whose memory is not zero, and which `earlier` may still use; see handover.cpp.
    void take_over(std::vector<Use> earlier, Contents contents);
    /// Comes before any work on it is given to `stream`. `is_overwritten`: that work writes it all and reads none.
    Result<void> make_ready(StreamState& stream, bool is_overwritten = false) {
        if (!handover_.pending.load(std::memory_order_acquire)) return {};
        return hand_over_to(stream, is_overwritten);
    }
    /// Comes before a native handle is given out: work through that has no numbers, and calls no `make_ready`.
    Result<void> withdraw_from_pool();
    /// Once no reference is left. Earlier work that may still run becomes this allocation's own.
    void end_handover();

    DeviceState& device;
    std::unique_ptr<Memory> memory;  ///< It changes hands only once no reference is left.
    const std::size_t bytes;
    const std::uint64_t serial = ++serials_;   ///< No other has it.
    std::atomic<std::size_t> capacity = 0;     ///< Of `memory` if the pool may have it, and else 0.
    std::atomic<bool> may_be_unready = false;  ///< Its zeros were not waited for.
    std::atomic<bool> exposed = false;         ///< Another library has its address; see exposed_streams.hpp.
    bool belongs_to_stream = false;  ///< Its uses are not noted, since they would keep its owner alive for ever.

private:
    struct RecordedUse {
        const RecordingState* recording;
        bool writes;
    };

    struct Handover {
        std::atomic<bool> pending = false;
        std::mutex mutex;
        std::vector<Use> earlier;  ///< What a stream must follow before it uses the memory.
        bool has_contents = false;
        /// Those that already do. If one has gone and another has its address, the earlier work has ended.
        std::vector<const StreamState*> admitted;
    };

    Result<void> hand_over_to(StreamState& stream, bool is_overwritten);
    void add_use(StreamState& stream, std::uint64_t sequence, bool writes);

    static inline std::atomic<std::uint64_t> serials_ = 0;

    Handover handover_;
    host::SpinLock mutex_;
    std::vector<Use> uses_;
    std::vector<RecordedUse> recorded_uses_;
};

inline Location start_of(Region region) { return {region.allocation->memory.get(), region.offset}; }

/// For work that writes all of `region` and reads none of it.
inline Result<void> make_ready_to_overwrite(Region region, StreamState& stream) {
    return region.allocation->make_ready(stream, region.bytes == region.allocation->bytes);
}

inline bool overlap(Region a, Region b) {
    if (a.bytes == 0 || b.bytes == 0) return false;
    // Memory that has been in another library's hands may have come back as a second allocation.
    if (a.allocation != b.allocation && !(a.allocation->exposed && b.allocation->exposed)) return false;
    const std::uint64_t start_of_a = start_of(a).address();
    const std::uint64_t start_of_b = start_of(b).address();
    return start_of_a < start_of_b + b.bytes && start_of_b < start_of_a + a.bytes;
}

}  // namespace lanewise::detail
