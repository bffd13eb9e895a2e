#pragma once
// Spreads loops over the host's cores. The thread that asks works too, and several may ask at once.
//
// A loop that is expected to be brief starts quietly: no worker is told. The expectation may be wrong, so it is
// announced after all once it has run too long, by its own thread or, if that is stuck in one long step,
// by the worker that keeps watch.

#include "runtime/host/wakeup.hpp"

#include <array>
#include <atomic>
#include <cstdint>

namespace lanewise::host {

/// How long a step of one kind of loop took last time. Until one has run, it is taken to be slow.
struct Pace {
    std::atomic<float> nanoseconds = 1e6F;
};

class ThreadPool {
public:
    /// The process's pool, of `thread_count()` threads, counting the one that asks.
    static ThreadPool& shared();
    /// The workers never end, so a pool is never destroyed.
    explicit ThreadPool(std::uint32_t threads);
    ~ThreadPool() = delete;

    /// Calls `body(first, last)` on ranges that cover the steps below `count`, and returns when all have.
    /// Long ranges are a whole number of `multiple` steps.
    template <class Body>
    void run(std::uint32_t count, std::uint32_t multiple, Pace& pace, const Body& body) {
        if (count <= 1 || threads_ == 1) {
            body(0, count);
            return;
        }
        const auto call = [](const void* erased, std::uint32_t first, std::uint32_t last) {
            (*static_cast<const Body*>(erased))(first, last);
        };
        spread({call, &body, count}, multiple, pace);
    }

private:
    struct Loop {
        void (*call)(const void* body, std::uint32_t first, std::uint32_t last);
        const void* body;
        std::uint32_t count;
    };

    struct Chunk {
        std::uint32_t first = 0;
        std::uint32_t steps = 0;
    };

    /// Steps are claimed by counting `unclaimed` down. A claim that succeeds is a claim on whichever loop is in the
    /// slot then, and that loop stays until the steps are taken off `unfinished`. So `loop` is read only after a
    /// claim, and the sizes read before it are no more than hints.
    struct alignas(64) Slot {
        std::atomic<std::uint32_t> unclaimed = 0;
        std::atomic<std::uint32_t> grain = 1;
        std::atomic<std::uint32_t> multiple = 1;
        std::atomic<bool> quiet = false;
        Loop loop{};
        alignas(64) std::atomic<std::uint32_t> unfinished = 0;
        std::atomic<bool> taken = false;
        std::atomic<Clock::time_point> quiet_since{};
        Wakeup finished;
    };

    void spread(Loop loop, std::uint32_t multiple, Pace& pace);
    Slot* take_slot();
    static Chunk claim(Slot& slot, std::uint32_t least, std::uint32_t shares);
    /// Each of these two returns how many steps it ran.
    static std::uint32_t run_quietly(Slot& slot, Clock::time_point start);
    std::uint32_t run_rest(Slot& slot);
    void announce(Slot& slot);

    void work(bool keeps_watch);
    void keep_watch(std::uint32_t announcements_seen);

    const std::uint32_t threads_;
    std::array<Slot, 8> slots_;
    alignas(64) std::atomic<std::uint32_t> announcements_ = 0;
    std::atomic<std::uint32_t> slots_used_ = 0;
    alignas(64) std::atomic<bool> watching_ = true;
    Wakeup workers_;
    Wakeup watcher_;
};

}  // namespace lanewise::host
