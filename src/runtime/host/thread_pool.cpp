#include "runtime/host/thread_pool.hpp"

#include "runtime/host/limits.hpp"
#include "runtime/host/system.hpp"

#include <algorithm>
#include <limits>
#include <span>

namespace lanewise::host {
namespace {

constexpr float brief_loop_nanoseconds = 4000;
/// A shorter chunk would spend much of its time on the claim.
constexpr float least_chunk_nanoseconds = 1500;
constexpr Microseconds longest_quiet{12};
/// Long enough to bridge the serial launches between a model's parallel ones.
constexpr Microseconds worker_spin{400};
constexpr Microseconds watch_interval{1000};
constexpr Microseconds watch_overdue{200};
constexpr Microseconds watch_ends_after{100'000};

}  // namespace

ThreadPool& ThreadPool::shared() {
    static ThreadPool& pool = *new ThreadPool(thread_count().value_or(1));
    return pool;
}

ThreadPool::ThreadPool(std::uint32_t threads) : threads_(threads) {
    for (std::uint32_t worker = 1; worker < threads; ++worker) {
        const Result<Thread> thread = start_thread("lanewise-worker", [this, worker] { work(worker == 1); });
        if (!thread) break;  // No loop depends on a worker, so fewer only make it slower.
        detach(*thread);
    }
}

void ThreadPool::spread(Loop loop, std::uint32_t multiple, Pace& pace) {
    Slot* slot = take_slot();
    if (slot == nullptr) {
        loop.call(loop.body, 0, loop.count);
        return;
    }
    const float step = pace.nanoseconds.load(std::memory_order_relaxed);
    const bool brief = step * static_cast<float>(loop.count) < brief_loop_nanoseconds;
    const std::uint32_t fair_share = std::max(loop.count / threads_, 1U);
    // Where a brief loop comes to be shared, its pace was wrong.
    const auto worthwhile = brief ? 0 : static_cast<std::uint32_t>(least_chunk_nanoseconds / step);
    slot->grain.store(std::clamp(std::max(worthwhile, fair_share / 32), 1U, fair_share), std::memory_order_relaxed);
    slot->multiple.store(multiple, std::memory_order_relaxed);
    slot->quiet.store(brief, std::memory_order_relaxed);
    slot->loop = loop;
    slot->unfinished.store(loop.count, std::memory_order_relaxed);

    std::uint32_t steps = 0;
    Clock::duration worked{};
    if (brief) {
        slot->quiet_since.store(Clock::now(), std::memory_order_relaxed);
        slot->unclaimed = loop.count;
        if (!watching_.load() && !watching_.exchange(true)) watcher_.notify();
        const Clock::time_point start = Clock::now();
        steps = run_quietly(*slot, start);
        worked = Clock::now() - start;
    } else {
        slot->unclaimed = loop.count;
    }
    if (slot->unclaimed.load() > 0) {
        announce(*slot);
        const Clock::time_point start = Clock::now();
        steps += run_rest(*slot);
        worked += Clock::now() - start;
    }
    if (steps > 0) {
        const float nanoseconds = std::chrono::duration<float, std::nano>(worked).count();
        pace.nanoseconds.store(std::max(nanoseconds / static_cast<float>(steps), 1e-3F), std::memory_order_relaxed);
    }
    slot->unfinished -= steps;
    slot->finished.wait([&] { return slot->unfinished.load() == 0; }, worker_spin);
    slot->taken.store(false, std::memory_order_release);
}

ThreadPool::Slot* ThreadPool::take_slot() {
    for (std::uint32_t number = 0; number < slots_.size(); ++number) {
        if (slots_[number].taken.exchange(true, std::memory_order_acquire)) continue;
        std::uint32_t used = slots_used_.load();
        while (used <= number && !slots_used_.compare_exchange_weak(used, number + 1)) {
        }
        return &slots_[number];
    }
    return nullptr;
}

/// Claims one of `shares` parts of what is left, but at least `least` steps: chunks shrink as the end nears.
ThreadPool::Chunk ThreadPool::claim(Slot& slot, std::uint32_t least, std::uint32_t shares) {
    std::uint32_t left = slot.unclaimed.load();
    while (left > 0) {
        std::uint32_t steps = std::max(least, left / shares);
        const std::uint32_t multiple = slot.multiple.load(std::memory_order_relaxed);
        if (steps > multiple) steps -= steps % multiple;
        steps = std::min(steps, left);
        if (slot.unclaimed.compare_exchange_weak(left, left - steps)) return {slot.loop.count - left, steps};
    }
    return {};
}

/// Chunks start small and grow, so that a wrong expectation is noticed while most of the loop is left.
std::uint32_t ThreadPool::run_quietly(Slot& slot, Clock::time_point start) {
    constexpr std::uint32_t no_shares = std::numeric_limits<std::uint32_t>::max();
    std::uint32_t steps = 0;
    // A brief loop has a few million steps at most, so `least` cannot overflow.
    for (std::uint32_t least = std::max(slot.loop.count / 64, 1U);; least *= 4) {
        const Chunk chunk = claim(slot, least, no_shares);
        if (chunk.steps > 0) slot.loop.call(slot.loop.body, chunk.first, chunk.first + chunk.steps);
        steps += chunk.steps;
        if (slot.unclaimed.load() == 0 || Clock::now() - start > longest_quiet) return steps;
    }
}

std::uint32_t ThreadPool::run_rest(Slot& slot) {
    for (std::uint32_t steps = 0;;) {
        const Chunk chunk = claim(slot, slot.grain.load(std::memory_order_relaxed), 3 * threads_);
        if (chunk.steps == 0) return steps;
        // A late worker has met the slot's next loop. It may be the watcher, who would then never announce it.
        if (slot.quiet.load()) announce(slot);
        slot.loop.call(slot.loop.body, chunk.first, chunk.first + chunk.steps);
        steps += chunk.steps;
    }
}

void ThreadPool::announce(Slot& slot) {
    slot.quiet = false;
    ++announcements_;
    watcher_.notify();
    workers_.notify();
}

void ThreadPool::work(bool keeps_watch) {
    for (;;) {
        const std::uint32_t seen = announcements_.load();
        for (Slot& slot : std::span(slots_).first(slots_used_.load())) {
            if (slot.quiet.load()) continue;
            const std::uint32_t steps = run_rest(slot);
            if (steps > 0 && slot.unfinished.fetch_sub(steps) == steps) slot.finished.notify();
        }
        const auto announced = [&] { return announcements_.load() != seen; };
        if (spin_until(announced, worker_spin)) continue;
        if (keeps_watch) {
            keep_watch(seen);
        } else {
            workers_.sleep_until(announced);
        }
    }
}

/// Sleeps until the next announcement, but looks at the quiet loops now and then, for as long as there are any.
void ThreadPool::keep_watch(std::uint32_t announcements_seen) {
    const auto announced = [&] { return announcements_.load() != announcements_seen; };
    do {
        // Cleared before the look, so that a loop which the look misses will set it again.
        watching_ = false;
        const Clock::time_point now = Clock::now();
        for (Slot& slot : std::span(slots_).first(slots_used_.load())) {
            const bool open = slot.unclaimed.load() > 0;
            const Clock::duration age = now - slot.quiet_since.load(std::memory_order_relaxed);
            if (open || age < watch_ends_after) watching_ = true;
            if (open && age > watch_overdue) announce(slot);
        }
        watcher_.sleep_until([&] { return announced() || watching_.load(); });
    } while (!watcher_.sleep_until(announced, watch_interval));
}

}  // namespace lanewise::host
