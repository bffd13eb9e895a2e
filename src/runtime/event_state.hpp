#pragma once

#include "runtime/backend.hpp"
#include "runtime/counted.hpp"

#include <cstdint>
#include <memory>
#include <utility>

namespace lanewise::detail {

class EventState : public Counted {
public:
    EventState(StreamState& stream, std::shared_ptr<Fence> fence, std::uint64_t sequence)
        : stream(&stream), fence(std::move(fence)), sequence(sequence) {}

    [[nodiscard]] bool done() const;
    /// Waits, and leaves the stream's fault where it is.
    [[nodiscard]] Result<void> finish() const;
    [[nodiscard]] Result<void> wait() const;

    const Shared<StreamState> stream;
    const std::shared_ptr<Fence> fence;
    const std::uint64_t sequence;  ///< Of the last work before the event.
};

}  // namespace lanewise::detail
