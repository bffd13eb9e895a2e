#pragma once
// Gives a run's work, in the order of its turns, to a stream that this thread is recording.

#include "runtime/lazy/placement.hpp"

namespace lanewise::detail {

class Transcriber final : public Placement {
public:
    explicit Transcriber(StreamState& stream) : stream_(stream) {}

    Result<void> start_as_zeros(Region buffer, Frontier& frontier) override;
    Result<void> write(Region to, std::span<const std::byte> bytes, Frontier& frontier) override;
    Result<void> copy(Region to, Region from, Frontier& frontier) override;
    Result<void> launch(DeviceState& device, const Launcher& launch, Frontier& frontier) override;

private:
    [[nodiscard]] Result<void> check_device(const DeviceState& device) const;

    StreamState& stream_;
    Shared<Allocation> zeros_;
};

}  // namespace lanewise::detail
