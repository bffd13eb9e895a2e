#pragma once
// Waiting that spins before it sleeps: waking a thread takes longer than many a kernel.

#include "runtime/host/system.hpp"

#include <atomic>
#include <condition_variable>
#include <mutex>

namespace lanewise::host {

using Clock = std::chrono::steady_clock;
using Microseconds = std::chrono::microseconds;

inline void pause_briefly() {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

/// Whether `ready()` came true within `limit`.
template <class Ready>
bool spin_until(const Ready& ready, Microseconds limit) {
    if (ready()) return true;
    // After this long, the thread awaited may be one that needs this very core.
    constexpr Microseconds yield_after{20};
    for (const Clock::time_point start = Clock::now();;) {
        for (int pass = 0; pass < 16; ++pass) {
            pause_briefly();
            if (ready()) return true;
        }
        const Clock::duration elapsed = Clock::now() - start;
        if (elapsed > limit) return false;
        if (elapsed > yield_after) yield();
    }
}

/// Wakes the threads that sleep on a condition, at the cost of one load when none does.
/// The condition reads atomics that are written, sequentially consistent, before `notify`.
class Wakeup {
public:
    template <class Ready>
    void wait(const Ready& ready, Microseconds spin) {
        if (!spin_until(ready, spin)) sleep_until(ready);
    }

    template <class Ready>
    void sleep_until(const Ready& ready) {
        std::unique_lock lock(mutex_);
        ++sleepers_;
        changed_.wait(lock, ready);
        --sleepers_;
    }

    /// Whether `ready()` came true within `limit`.
    template <class Ready>
    bool sleep_until(const Ready& ready, Microseconds limit) {
        std::unique_lock lock(mutex_);
        ++sleepers_;
        const bool came_true = changed_.wait_for(lock, limit, ready);
        --sleepers_;
        return came_true;
    }

    void notify() {
        if (sleepers_.load() == 0) return;
        // Once the lock is free, a sleeper that missed the change is inside `wait`.
        mutex_.lock();
        mutex_.unlock();
        changed_.notify_all();
    }

private:
    std::atomic<int> sleepers_ = 0;
    std::mutex mutex_;
    std::condition_variable changed_;
};

}  // namespace lanewise::host
