#include "runtime/memory_pool.hpp"

#include "runtime/stream_state.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace lanewise::detail {
namespace {

/// With this many fitting blocks busy, the host is far enough ahead that the oldest will be free in time.
constexpr std::size_t most_busy_blocks = 16;

std::size_t largest_fit(std::size_t bytes) { return std::max(bytes + bytes / 2, buffer_alignment); }

bool is_known_to_be_free_for(const Allocation& block, const StreamState* stream) {
    return std::ranges::all_of(block.final_uses(), [&](const Allocation::Use& use) {
        return use.stream.get() == stream || use.stream->is_known_to_have_ended(use.last_use);
    });
}

}  // namespace

std::size_t MemoryPool::capacity_for(Place place, std::size_t bytes) {
    if (bytes > limit_ / 4) return 0;
    // Sizes are exact, so that lasting buffers waste nothing, unless a block just too small shows that they creep up.
    const std::size_t margin = bytes / 8;
    const std::scoped_lock lock(mutex_);
    const auto near = blocks_.lower_bound({place, bytes - margin, 0});
    const bool creeps = near != blocks_.end() && near->first.place == place && near->first.capacity < bytes;
    return creeps ? bytes + margin : bytes;
}

std::unique_ptr<Allocation> MemoryPool::take_idle(Place place, std::size_t bytes) {
    return take(place, bytes, nullptr, false);
}

std::unique_ptr<Allocation> MemoryPool::take_for(const StreamState* stream, std::size_t bytes) {
    return take(Place::device, bytes, stream, true);
}

std::unique_ptr<Allocation> MemoryPool::take(Place place, std::size_t bytes, const StreamState* stream,
                                             bool may_be_busy) {
    if (bytes > limit_ / 4) return nullptr;
    const std::scoped_lock lock(mutex_);
    const auto end = blocks_.lower_bound({place, largest_fit(bytes) + 1, 0});
    std::vector<Blocks::iterator> busy;
    for (auto block = blocks_.lower_bound({place, bytes, 0}); block != end; ++block) {
        if (is_known_to_be_free_for(*block->second, stream)) return remove(block);
        if (busy.size() == 2 * most_busy_blocks) break;
        busy.push_back(block);
    }
    std::ranges::sort(busy, {}, [](Blocks::iterator block) { return block->first.arrival; });
    std::vector<const StreamState*> working;
    for (const Blocks::iterator block : busy) {
        if (!is_in_use(*block->second, working)) return remove(block);
    }
    const bool are_many = busy.size() >= most_busy_blocks || busy.size() * bytes >= limit_ / 2;
    return may_be_busy && are_many ? remove(busy.front()) : nullptr;
}

std::unique_ptr<Allocation> MemoryPool::remove(Blocks::iterator block) {
    std::unique_ptr<Allocation> allocation = std::move(block->second);
    weight_ -= weight_of(block->first.capacity);
    by_arrival_.erase(block->first.arrival);
    blocks_.erase(block);
    return allocation;
}

void MemoryPool::add(std::unique_ptr<Allocation> allocation) {
    const std::size_t capacity = allocation->capacity.load();
    if (capacity == 0 || allocation->exposed) return dropped_.add(std::move(allocation));
    std::vector<std::unique_ptr<Allocation>> evicted;
    {
        const std::scoped_lock lock(mutex_);
        if (!allocation->final_uses().empty()) has_uses_ = true;
        const Key key{allocation->memory->place, capacity, ++arrivals_};
        by_arrival_.emplace(key.arrival, blocks_.emplace(key, std::move(allocation)).first);
        weight_ += weight_of(capacity);
        while (weight_ > limit_) evicted.push_back(remove(by_arrival_.begin()->second));
    }
    for (auto& block : evicted) dropped_.add(std::move(block));
}

void MemoryPool::sweep() {
    if (!has_uses_.load()) return;
    // These outlive the lock, because the last reference to a stream waits for it.
    std::vector<Allocation::Use> ended;
    const std::scoped_lock lock(mutex_);
    std::vector<const StreamState*> working;
    for (const auto& [arrival, block] : by_arrival_) {
        if (is_in_use(*block->second, working)) continue;
        std::ranges::move(block->second->take_final_uses(), std::back_inserter(ended));
    }
    has_uses_ = !working.empty();
}

void MemoryPool::clear() {
    std::vector<std::unique_ptr<Allocation>> all;
    {
        const std::scoped_lock lock(mutex_);
        while (!blocks_.empty()) all.push_back(remove(blocks_.begin()));
    }
    for (auto& block : all) dropped_.add(std::move(block));
}

}  // namespace lanewise::detail
