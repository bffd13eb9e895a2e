#pragma once

#include "runtime/host/system.hpp"

#include <atomic>

namespace lanewise::host {

/// For a lock on the path of every launch, which is held for a few instructions and seldom contended.
/// It costs one atomic operation and no call, where a mutex costs two of each.
class SpinLock {
public:
    void lock() {
        while (held_.exchange(true, std::memory_order_acquire)) yield();
    }
    void unlock() { held_.store(false, std::memory_order_release); }

private:
    std::atomic<bool> held_ = false;
};

}  // namespace lanewise::host
