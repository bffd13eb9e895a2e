#pragma once

#include <lanewise/detail/shared.hpp>
#include <lanewise/result.hpp>

#include <utility>

namespace lanewise {

/// Launches and copies, from Stream::record. A shared handle that keeps their buffers alive.
class Recording {
public:
    /// Empty: to replay it is an error.
    Recording() = default;

    /// Queues the work on the stream that recorded it, with the captures and values that it had then.
    /// None of it starts before the stream's earlier work has ended.
    [[nodiscard]] Result<void> replay() const;

private:
    friend class Stream;
    explicit Recording(detail::Shared<detail::RecordingState> state) : state_(std::move(state)) {}
    detail::Shared<detail::RecordingState> state_;
};

}  // namespace lanewise
