#pragma once
// A thread for each connection, up to a bound. cpp-httplib's own pool adds no thread while one counts as idle, so in a
// burst a connection can be left to wait for another's whole stream.

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>

namespace lanewise::cli::server {

class ConnectionThreads {
public:
    ConnectionThreads(std::size_t most_threads, std::size_t most_waiting)
        : most_threads_(most_threads), most_waiting_(most_waiting) {}

    /// False if it can neither run nor wait.
    [[nodiscard]] bool add(std::function<void()> task);
    /// Returns when every task has ended. It must come before the destructor.
    void finish();

private:
    void work();

    std::size_t most_threads_, most_waiting_;
    std::mutex mutex_;
    std::condition_variable thread_ended_;
    std::deque<std::function<void()>> waiting_;
    std::size_t threads_ = 0;
};

}  // namespace lanewise::cli::server
