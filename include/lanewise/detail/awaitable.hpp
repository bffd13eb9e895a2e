#pragma once
// What the `_async` calls return. They ask nothing of the coroutine that awaits them.

#include <lanewise/detail/host_vector.hpp>
#include <lanewise/detail/launch.hpp>
#include <lanewise/detail/shared.hpp>
#include <lanewise/result.hpp>

#include <coroutine>
#include <cstddef>
#include <utility>
#include <vector>

namespace lanewise::detail {

/// Awaited once. A coroutine that has to suspend is resumed on a thread of the runtime, which it may block.
class [[nodiscard]] AwaitableWait {
public:
    explicit AwaitableWait(Result<Shared<PendingWait>> pending) : pending_(std::move(pending)) {}
    AwaitableWait(AwaitableWait&&) noexcept = default;
    AwaitableWait& operator=(AwaitableWait&&) = delete;
    /// A coroutine that is destroyed while it waits here is not resumed.
    ~AwaitableWait();

    [[nodiscard]] bool await_ready() const;
    [[nodiscard]] bool await_suspend(std::coroutine_handle<> coroutine) const;
    Result<void> await_resume() const { return finish(nullptr); }

protected:
    /// `destination` takes the bytes of a read.
    Result<void> finish(void* destination) const;

private:
    Result<Shared<PendingWait>> pending_;
};

/// Queues a copy of the region to the host, so that later work cannot change what is read.
AwaitableWait start_read(Region region);

template <class T>
class [[nodiscard]] AwaitableRead : public AwaitableWait {
public:
    explicit AwaitableRead(Region region) : AwaitableWait(start_read(region)), count_(region.bytes / sizeof(T)) {}

    Result<std::vector<T>> await_resume() const {
        return filled_vector<T>(count_, [this](void* destination) { return finish(destination); });
    }

private:
    std::size_t count_;
};

}  // namespace lanewise::detail
