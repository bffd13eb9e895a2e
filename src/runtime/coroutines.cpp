// Suspends and resumes coroutines. A suspended wait has a thread of its own, which then runs the coroutine:
// that is no thread that the device needs, so the coroutine is free to block. In a browser the event loop runs it.

#include <lanewise/detail/awaitable.hpp>
#include <lanewise/detail/task_promise.hpp>

#include "runtime/allocation.hpp"
#include "runtime/event_state.hpp"
#include "runtime/host/event_loop.hpp"
#include "runtime/host/parallel_copy.hpp"
#include "runtime/host/spare_threads.hpp"
#include "runtime/pending_wait.hpp"

#include <algorithm>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <tuple>

namespace lanewise::detail {

AwaitableWait::~AwaitableWait() {
    if (pending_ && *pending_) (*pending_)->abandoned = true;
}

bool PendingWait::is_done() const {
    return std::ranges::all_of(events, [](const auto& event) { return event->done(); });
}

bool AwaitableWait::await_ready() const { return !pending_ || (*pending_)->is_done(); }

bool AwaitableWait::await_suspend(std::coroutine_handle<> coroutine) const {
    if constexpr (host::is_browser) {
        host::page::when([pending = *pending_] { return pending->is_done(); },
                         [pending = *pending_, coroutine] {
                             if (!pending->abandoned) coroutine.resume();
                         });
        return true;
    }
    // With no thread to be had, the coroutine carries on here and `finish` blocks.
    return host::run_on_spare_thread([pending = *pending_, coroutine]() mutable {
        // `finish` meets any error again, and returns it.
        for (const Shared<EventState>& event : pending->events) std::ignore = event->finish();
        const bool abandoned = pending->abandoned;
        pending = {};
        if (!abandoned) coroutine.resume();
    });
}

Result<void> AwaitableWait::finish(void* destination) const {
    if (!pending_) return std::unexpected(pending_.error());
    const PendingWait& pending = **pending_;
    for (const Shared<EventState>& event : pending.events) LW_TRY(event->wait());
    if (destination != nullptr) {
        host::parallel_copy(destination, reinterpret_cast<const void*>(pending.snapshot->memory->address),
                            pending.snapshot->bytes);
    }
    return {};
}

class TaskLatch {
public:
    std::mutex mutex;
    std::condition_variable opened;
    bool open = false;
};

void run_task(std::coroutine_handle<> task, TaskLatch*& latch) {
    TaskLatch own;
    latch = &own;
    task.resume();
    if constexpr (host::is_browser) {
        // A task's value may be of any type, so there is no error to give.
        if (const Result<void> ended = host::page::block_until([&] { return own.open; }); !ended) {
            std::fputs("lanewise: a browser cannot block in Task::get; use co_await, or spawn\n", stderr);
            std::abort();
        }
    }
    std::unique_lock lock(own.mutex);
    own.opened.wait(lock, [&] { return own.open; });
    latch = nullptr;
}

void open_latch(TaskLatch& latch) noexcept {
    // The waiter destroys the latch as soon as it has the lock, so it is notified before the lock is let go.
    const std::scoped_lock lock(latch.mutex);
    latch.open = true;
    latch.opened.notify_one();
}

}  // namespace lanewise::detail
