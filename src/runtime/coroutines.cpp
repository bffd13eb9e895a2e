// Suspends and resumes coroutines. A suspended wait has a thread of its own, which then runs the coroutine:
// that is no thread that the device needs, so the coroutine is free to block.

#include <lanewise/detail/awaitable.hpp>
#include <lanewise/detail/task_promise.hpp>

#include "runtime/allocation.hpp"
#include "runtime/event_state.hpp"
#include "runtime/host/parallel_copy.hpp"
#include "runtime/host/spare_threads.hpp"
#include "runtime/pending_wait.hpp"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <tuple>

namespace lanewise::detail {

AwaitableWait::~AwaitableWait() {
    if (pending_ && *pending_) (*pending_)->abandoned = true;
}

bool AwaitableWait::await_ready() const {
    return !pending_ || std::ranges::all_of((*pending_)->events, [](const auto& event) { return event->done(); });
}

bool AwaitableWait::await_suspend(std::coroutine_handle<> coroutine) const {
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
