#pragma once

#include <lanewise/detail/task_promise.hpp>

#include <coroutine>
#include <utility>

namespace lanewise {

/// A coroutine that starts when it is awaited, or when `get` is called. Either takes its value, once.
/// With `T` a Result, its body may use LW_CO_TRY.
template <class T = void>
class [[nodiscard]] Task {
public:
    struct promise_type : detail::TaskPromise<T> {
        Task get_return_object() { return Task(std::coroutine_handle<promise_type>::from_promise(*this)); }
    };

    Task(Task&& other) noexcept : coroutine_(std::exchange(other.coroutine_, nullptr)) {}
    Task& operator=(Task other) noexcept {
        std::swap(coroutine_, other.coroutine_);
        return *this;
    }
    ~Task() {
        if (coroutine_) coroutine_.destroy();
    }

    /// Runs the coroutine, and blocks until it has ended.
    T get() {
        if (!coroutine_.done()) detail::run_task(coroutine_, coroutine_.promise().latch);
        return coroutine_.promise().take();
    }

    [[nodiscard]] bool await_ready() const { return coroutine_.done(); }
    std::coroutine_handle<> await_suspend(std::coroutine_handle<> continuation) {
        coroutine_.promise().continuation = continuation;
        return coroutine_;
    }
    T await_resume() { return coroutine_.promise().take(); }

private:
    explicit Task(std::coroutine_handle<promise_type> coroutine) : coroutine_(coroutine) {}
    std::coroutine_handle<promise_type> coroutine_;
};

/// Starts `task` on this thread, and returns when it first suspends. It frees itself as it ends, and an exception
/// that leaves it ends the program. This is how a browser's `main` and event handlers start one.
inline void spawn(Task<void> task) {
    [](Task<void> owned) -> detail::Detached { co_await owned; }(std::move(task));
}

}  // namespace lanewise
