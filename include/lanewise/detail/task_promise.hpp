#pragma once
// The coroutine machinery behind Task.

#include <coroutine>
#include <exception>
#include <optional>
#include <utility>

namespace lanewise::detail {

/// Blocks a thread until a task has ended.
class TaskLatch;
/// Sets `latch`, resumes `task`, and blocks until the latch is opened.
void run_task(std::coroutine_handle<> task, TaskLatch*& latch);
void open_latch(TaskLatch& latch) noexcept;

/// Exactly one of `continuation` and `latch` is set once the task has started.
struct TaskPromiseBase {
    struct Ending : std::suspend_always {
        template <class Promise>
        std::coroutine_handle<> await_suspend(std::coroutine_handle<Promise> task) noexcept {
            const TaskPromiseBase& promise = task.promise();
            if (promise.continuation) return promise.continuation;
            open_latch(*promise.latch);
            return std::noop_coroutine();
        }
    };

    std::suspend_always initial_suspend() noexcept { return {}; }
    Ending final_suspend() noexcept { return {}; }
    void unhandled_exception() noexcept { exception = std::current_exception(); }
    void rethrow() const {
        if (exception) std::rethrow_exception(exception);
    }

    std::coroutine_handle<> continuation;
    TaskLatch* latch = nullptr;
    std::exception_ptr exception;  ///< Thrown by the user's own code, and handed on to whoever takes the value.
};

template <class T>
struct TaskPromise : TaskPromiseBase {
    void return_value(T result) { value.emplace(std::move(result)); }
    T take() {
        rethrow();
        return std::move(*value);
    }

    std::optional<T> value;
};

template <>
struct TaskPromise<void> : TaskPromiseBase {
    void return_void() {}
    void take() const { rethrow(); }
};

/// A coroutine that starts at once, and that nobody owns.
struct Detached {
    struct promise_type {
        Detached get_return_object() noexcept { return {}; }
        std::suspend_never initial_suspend() noexcept { return {}; }
        std::suspend_never final_suspend() noexcept { return {}; }
        void return_void() noexcept {}
        void unhandled_exception() noexcept { std::terminate(); }
    };
};

}  // namespace lanewise::detail
