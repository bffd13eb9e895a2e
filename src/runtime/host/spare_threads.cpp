#include "runtime/host/spare_threads.hpp"

#include "runtime/host/system.hpp"

#include <condition_variable>
#include <cstddef>
#include <mutex>
#include <utility>
#include <vector>

namespace lanewise::host {
namespace {

constexpr std::chrono::seconds idle_life{2};

/// There are never more `jobs` than `idle` threads, so no job waits for another.
struct Spares {
    std::mutex mutex;
    std::condition_variable posted;
    std::vector<std::function<void()>> jobs;
    std::size_t idle = 0;
};

std::function<void()> next_job(Spares& spares) {
    std::unique_lock lock(spares.mutex);
    ++spares.idle;
    const bool found = spares.posted.wait_for(lock, idle_life, [&] { return !spares.jobs.empty(); });
    --spares.idle;
    if (!found) return nullptr;
    std::function<void()> job = std::move(spares.jobs.back());
    spares.jobs.pop_back();
    return job;
}

}  // namespace

bool run_on_spare_thread(std::function<void()> job) {
    static Spares& spares = *new Spares;  // Its threads may outlive `main`.
    if (const std::scoped_lock lock(spares.mutex); spares.jobs.size() < spares.idle) {
        spares.jobs.push_back(std::move(job));
        spares.posted.notify_one();
        return true;
    }
    const Result<Thread> thread = start_thread("lanewise-await", [job = std::move(job)]() mutable {
        for (; job; job = next_job(spares)) std::exchange(job, nullptr)();
    });
    if (thread) detach(*thread);
    return thread.has_value();
}

}  // namespace lanewise::host
