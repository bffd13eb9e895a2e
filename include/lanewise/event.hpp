#pragma once

#include <lanewise/detail/awaitable.hpp>
#include <lanewise/detail/shared.hpp>
#include <lanewise/result.hpp>

#include <utility>

namespace lanewise {

/// A point in a stream's work, from Stream::mark. A shared handle that any thread may use.
class Event {
public:
    /// Empty: to wait for it is an error.
    Event() = default;

    /// Waits for the work before this point. As a wait on its stream, it returns and clears the stream's fault.
    [[nodiscard]] Result<void> wait() const;
    detail::AwaitableWait wait_async() const;
    /// Whether `wait` would return at once.
    [[nodiscard]] bool done() const;

    /// The time on the device's clock from `earlier` to this event. Blocks until both are done.
    [[nodiscard]] Result<double> seconds_since(const Event& earlier) const;

private:
    friend class Stream;
    explicit Event(detail::Shared<detail::EventState> state) : state_(std::move(state)) {}
    detail::Shared<detail::EventState> state_;
};

}  // namespace lanewise
