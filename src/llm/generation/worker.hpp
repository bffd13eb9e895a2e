#pragma once
// The thread that runs a scheduler. Any thread may give it a job.

#include "llm/generation/scheduler.hpp"

#include <condition_variable>
#include <mutex>
#include <thread>

namespace lanewise::llm {

class Worker {
public:
    explicit Worker(Engine engine) : scheduler_(std::move(engine)), thread_([this] { run(); }) {}
    /// Returns after the pass that is under way.
    ~Worker();

    [[nodiscard]] const Capacity& capacity() const { return scheduler_.capacity(); }
    [[nodiscard]] const Activity& activity() const { return scheduler_.activity(); }
    void add(std::unique_ptr<Job> job);

private:
    void run();

    Scheduler scheduler_;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::vector<std::unique_ptr<Job>> arrivals_;
    bool is_ending_ = false;
    std::atomic<bool> has_news_ = false;
    std::thread thread_;
};

}  // namespace lanewise::llm
