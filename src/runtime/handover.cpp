// Memory that a buffer takes over with no wait is not zero, and its last owner's work may still be running. The first
// stream to use it waits for that work and zeroes it, on the device; each other stream then waits for the zeros.

#include "runtime/allocation.hpp"
#include "runtime/stream_state.hpp"

#include <algorithm>
#include <utility>

namespace lanewise::detail {

void Allocation::take_over(std::vector<Use> earlier, Contents contents) {
    handover_.has_contents = contents == Contents::any;
    handover_.earlier = std::move(earlier);
    handover_.pending = true;
    device.add_detour();
}

Result<void> Allocation::hand_over_to(StreamState& stream, bool is_overwritten) {
    const std::scoped_lock lock(handover_.mutex);
    if (!handover_.pending) return {};
    if (!std::ranges::contains(handover_.admitted, &stream)) {
        for (const Use& use : handover_.earlier) LW_TRY(stream.follow(*use.stream, use.last_use));
        if (!handover_.has_contents && !is_overwritten) {
            handover_.earlier = {{.stream = Shared(&stream), .last_use = LW_TRY(stream.zero(*this))}};
            // Without it, another stream would also wait for whatever this one is given next.
            if (device.has_made_streams()) LW_TRY(stream.checkpoint());
        }
        handover_.has_contents = true;
        handover_.admitted.push_back(&stream);
    }
    std::erase_if(handover_.earlier, [](const Use& use) { return use.stream->is_known_to_have_ended(use.last_use); });
    if (handover_.earlier.empty()) {
        handover_.pending = false;
        device.remove_detour();
    }
    return {};
}

void Allocation::end_handover() {
    if (!handover_.pending) return;
    for (const Use& use : std::exchange(handover_.earlier, {})) note_use(*use.stream, use.last_use, false);
    handover_.pending = false;
    device.remove_detour();
}

Result<void> Allocation::withdraw_from_pool() {
    capacity = 0;
    if (!may_be_unready) return {};
    LW_TRY(make_ready(device.default_stream()));
    std::vector<Use> unfinished = uses();
    {
        const std::scoped_lock lock(handover_.mutex);
        unfinished.insert(unfinished.end(), handover_.earlier.begin(), handover_.earlier.end());
    }
    for (const Use& use : unfinished) LW_TRY(use.stream->finish_through(use.last_use));
    may_be_unready = false;
    return {};
}

}  // namespace lanewise::detail
