#include "llm/generation/worker.hpp"

namespace lanewise::llm {

Worker::~Worker() {
    {
        const std::scoped_lock lock(mutex_);
        is_ending_ = true;
        has_news_ = true;
    }
    changed_.notify_one();
    thread_.join();
}

void Worker::add(std::unique_ptr<Job> job) {
    const std::scoped_lock lock(mutex_);
    arrivals_.push_back(std::move(job));
    has_news_ = true;
    changed_.notify_one();
}

void Worker::run() {
    for (;;) {
        {
            std::unique_lock lock(mutex_);
            changed_.wait(lock, [&] { return has_news_ || !scheduler_.is_idle(); });
            if (is_ending_) return;
            for (std::unique_ptr<Job>& job : arrivals_) scheduler_.add(std::move(job));
            arrivals_.clear();
            has_news_ = false;
        }
        scheduler_.step(has_news_);
    }
}

}  // namespace lanewise::llm
