#pragma once
// Fences that a stream remembers by sequence number, so that to wait for old work is not to wait for all since.

#include "runtime/backend.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

namespace lanewise::detail {

struct Checkpoint {
    std::uint64_t sequence;  ///< Of the last work before the fence.
    std::shared_ptr<Fence> fence;
};

/// Any thread may call it.
class Checkpoints {
public:
    /// Needs: none that was added has a higher number.
    void add(Checkpoint checkpoint) {
        const std::scoped_lock lock(mutex_);
        if (list_.size() == most_kept) list_.pop_front();
        list_.push_back(std::move(checkpoint));
    }

    /// The earliest whose fence is behind that work.
    std::optional<Checkpoint> covering(std::uint64_t sequence) {
        const std::scoped_lock lock(mutex_);
        const auto found = std::ranges::lower_bound(list_, sequence, {}, &Checkpoint::sequence);
        return found == list_.end() ? std::nullopt : std::optional(*found);
    }

    void forget_through(std::uint64_t sequence) {
        const std::scoped_lock lock(mutex_);
        while (!list_.empty() && list_.front().sequence <= sequence) list_.pop_front();
    }

private:
    static constexpr std::size_t most_kept = 256;

    std::mutex mutex_;
    std::deque<Checkpoint> list_;
};

}  // namespace lanewise::detail
