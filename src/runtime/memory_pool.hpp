#pragma once
// Keeps the memory of dropped buffers for new ones. Each block still knows the work that uses it, so it may be handed
// out before that work has ended; see handover.cpp.

#include "runtime/allocation.hpp"
#include "runtime/dropped_allocations.hpp"

#include <atomic>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

namespace lanewise::detail {

/// Any thread may call it. What it gives up goes to `dropped`.
class MemoryPool {
public:
    MemoryPool(DroppedAllocations& dropped, std::size_t limit) : dropped_(dropped), limit_(limit) {}

    /// The size of the block to get from the back end for `bytes`, or 0 if it would be too large to keep.
    std::size_t capacity_for(Place place, std::size_t bytes);

    /// A block that no work uses, or null.
    std::unique_ptr<Allocation> take_idle(Place place, std::size_t bytes);
    /// Device memory that is idle or used by `stream` alone, which may be null. Failing that, once many such blocks
    /// are waiting for other streams, the oldest of them. Or null.
    std::unique_ptr<Allocation> take_for(const StreamState* stream, std::size_t bytes);

    /// `allocation` has no reference left.
    void add(std::unique_ptr<Allocation> allocation);
    /// Forgets the work that has ended, so that no block keeps a dropped stream alive.
    void sweep();
    void clear();

private:
    struct Key {
        Place place;
        std::size_t capacity;
        std::uint64_t arrival;
        auto operator<=>(const Key&) const = default;
    };
    using Blocks = std::map<Key, std::unique_ptr<Allocation>>;

    std::unique_ptr<Allocation> take(Place place, std::size_t bytes, const StreamState* stream, bool may_be_busy);
    std::unique_ptr<Allocation> remove(Blocks::iterator block);

    DroppedAllocations& dropped_;
    const std::size_t limit_;

    std::mutex mutex_;
    Blocks blocks_;
    std::map<std::uint64_t, Blocks::iterator> by_arrival_;
    std::uint64_t arrivals_ = 0;
    std::size_t weight_ = 0;
    std::atomic<bool> has_uses_ = false;
};

}  // namespace lanewise::detail
