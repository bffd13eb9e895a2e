#include "llm/generation/worker.hpp"

#include "runtime/host/event_loop.hpp"

namespace lanewise::llm {

Worker::Worker(Engine engine) : scheduler_(std::move(engine)), turns_(take_turns()) {
    if constexpr (host::is_browser) {
        turns_.await_suspend(std::noop_coroutine()).resume();
    } else {
        thread_ = std::thread([this] { turns_.get(); });
    }
}

Worker::~Worker() {
    {
        const std::scoped_lock lock(mutex_);
        is_ending_ = true;
        has_news_ = true;
    }
    changed_.notify_one();
    if (thread_.joinable()) thread_.join();
}

void Worker::add(std::unique_ptr<Job> job) {
    const std::scoped_lock lock(mutex_);
    arrivals_.push_back(std::move(job));
    has_news_ = true;
    changed_.notify_one();
    host::note_change();
}

bool Worker::take_arrivals() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return has_work(); });
    for (std::unique_ptr<Job>& job : arrivals_) scheduler_.add(std::move(job));
    arrivals_.clear();
    has_news_ = false;
    return !is_ending_;
}

Task<void> Worker::take_turns() {
    for (;;) {
        co_await host::Until([this] { return has_work(); });
        if (!take_arrivals()) co_return;
        co_await scheduler_.step(has_news_);
    }
}

}  // namespace lanewise::llm
