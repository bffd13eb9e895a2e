#include "cli/server/connection_threads.hpp"

#include <system_error>
#include <thread>

namespace lanewise::cli::server {

bool ConnectionThreads::add(std::function<void()> task) {
    const std::scoped_lock lock(mutex_);
    if (waiting_.size() == most_waiting_) return false;
    if (threads_ < most_threads_) {
        try {
            std::thread([this] { work(); }).detach();
            ++threads_;
        } catch (const std::system_error&) {
            if (threads_ == 0) return false;
        }
    }
    waiting_.push_back(std::move(task));
    return true;
}

void ConnectionThreads::work() {
    std::unique_lock lock(mutex_);
    while (!waiting_.empty()) {
        const std::function<void()> task = std::move(waiting_.front());
        waiting_.pop_front();
        lock.unlock();
        task();
        lock.lock();
    }
    --threads_;
    thread_ended_.notify_all();
}

void ConnectionThreads::finish() {
    std::unique_lock lock(mutex_);
    thread_ended_.wait(lock, [&] { return threads_ == 0; });
}

}  // namespace lanewise::cli::server
