#pragma once

#include "runtime/allocation.hpp"

#include <mutex>

namespace lanewise::detail {

/// Device memory that one stream keeps for its kernels, made at its first use. It must outlive the stream's queue.
class StreamMemory {
public:
    explicit StreamMemory(std::size_t bytes) : bytes_(bytes) {}

    Result<Region> region(DeviceState& device);
    /// Null before its first use.
    [[nodiscard]] Allocation* allocation();

private:
    const std::size_t bytes_;
    std::mutex mutex_;
    Shared<Allocation> allocation_;
};

}  // namespace lanewise::detail
