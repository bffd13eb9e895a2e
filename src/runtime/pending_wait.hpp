#pragma once

#include "runtime/counted.hpp"

#include <atomic>
#include <utility>
#include <vector>

namespace lanewise::detail {

/// What an awaitable waits for.
class PendingWait : public Counted {
public:
    explicit PendingWait(std::vector<Shared<EventState>> events, Shared<Allocation> snapshot = {})
        : events(std::move(events)), snapshot(std::move(snapshot)) {}

    [[nodiscard]] bool is_done() const;

    const std::vector<Shared<EventState>> events;
    const Shared<Allocation> snapshot;  ///< For a read: pinned memory that holds the bytes once the events are done.
    std::atomic<bool> abandoned = false;
};

}  // namespace lanewise::detail
