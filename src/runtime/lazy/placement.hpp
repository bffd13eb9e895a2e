#pragma once
// Where a run puts its device work: on streams, or in a recording.

#include <lanewise/stream.hpp>

#include "runtime/backend.hpp"
#include "runtime/lazy/frontier.hpp"

#include <atomic>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace lanewise::detail {

/// Each call puts its work after `frontier`, and adds the work to that. Regions have been checked, and are not empty.
class Placement : public Resource {
public:
    using Launcher = std::function<Result<void>(const Stream&)>;

    /// `buffer` has just been allocated, and is to start as zeros.
    virtual Result<void> start_as_zeros(Region buffer, Frontier& frontier) = 0;
    virtual Result<void> write(Region to, std::span<const std::byte> bytes, Frontier& frontier) = 0;
    virtual Result<void> copy(Region to, Region from, Frontier& frontier) = 0;
    virtual Result<void> launch(DeviceState& device, const Launcher& launch, Frontier& frontier) = 0;
    /// Waits for what has been queued.
    virtual void close() {}
    /// Those that `close` waits for.
    [[nodiscard]] virtual std::vector<StreamState*> borrowed_streams() const { return {}; }

    const std::uint64_t run = ++runs_;  ///< No other has it.

private:
    static inline std::atomic<std::uint64_t> runs_ = 0;
};

}  // namespace lanewise::detail
