#include "runtime/dropped_allocations.hpp"

#include "runtime/stream_state.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace lanewise::detail {

bool is_in_use(const Allocation& allocation, std::vector<const StreamState*>& busy) {
    return std::ranges::any_of(allocation.final_uses(), [&](const Allocation::Use& use) {
        if (use.stream->is_known_to_have_ended(use.last_use)) return false;
        if (std::ranges::contains(busy, use.stream.get())) return true;
        if (use.stream->has_ended(use.last_use)) return false;
        busy.push_back(use.stream.get());
        return true;
    });
}

void DroppedAllocations::add(std::unique_ptr<Allocation> allocation) {
    if (std::vector<const StreamState*> busy; !is_in_use(*allocation, busy)) return;
    const std::scoped_lock lock(list_mutex_);
    weight_ += weight_of(allocation->bytes);
    list_.push_back(std::move(allocation));
}

void DroppedAllocations::sweep() {
    if (weight() == 0) return;
    const std::unique_lock freeing(freeing_, std::try_to_lock);
    if (!freeing) return;
    List taken = take_all();
    std::vector<const StreamState*> busy;
    for (auto& allocation : taken) {
        if (!is_in_use(*allocation, busy)) free(allocation);
    }
    const std::scoped_lock lock(list_mutex_);
    for (auto& allocation : taken) {
        if (allocation) list_.push_back(std::move(allocation));
    }
}

void DroppedAllocations::drain() {
    if (!host::may_block()) return sweep();
    const std::scoped_lock freeing(freeing_);
    for (auto& allocation : take_all()) {
        for (const Allocation::Use& use : allocation->final_uses()) {
            // A queue that cannot finish runs nothing more, and the device keeps the error for its next call.
            if (!use.stream->is_known_to_have_ended(use.last_use)) std::ignore = use.stream->finish();
        }
        free(allocation);
    }
}

DroppedAllocations::List DroppedAllocations::take_all() {
    const std::scoped_lock lock(list_mutex_);
    return std::exchange(list_, {});
}

void DroppedAllocations::free(std::unique_ptr<Allocation>& allocation) {
    weight_ -= weight_of(allocation->bytes);
    allocation.reset();
}

}  // namespace lanewise::detail
