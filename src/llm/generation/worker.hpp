#pragma once
// Runs a scheduler, on a thread of its own or on a browser's event loop. Any thread may give it a job.

#include "llm/generation/scheduler.hpp"

#include <condition_variable>
#include <mutex>
#include <thread>

namespace lanewise::llm {

class Worker {
public:
    explicit Worker(Engine engine);
    /// Returns after the pass that is under way.
    ~Worker();

    [[nodiscard]] const Capacity& capacity() const { return scheduler_.capacity(); }
    [[nodiscard]] const Activity& activity() const { return scheduler_.activity(); }
    void add(std::unique_ptr<Job> job);

private:
    [[nodiscard]] bool has_work() const { return has_news_ || !scheduler_.is_idle(); }
    /// Waits for work. False once the worker is to end.
    bool take_arrivals();
    Task<void> take_turns();

    Scheduler scheduler_;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::vector<std::unique_ptr<Job>> arrivals_;
    bool is_ending_ = false;
    std::atomic<bool> has_news_ = false;
    Task<void> turns_;
    std::thread thread_;
};

}  // namespace lanewise::llm
