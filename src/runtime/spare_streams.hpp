#pragma once
// The streams that the runtime uses for work of its own. Each has one borrower at a time, so its faults are that one's.

#include <lanewise/detail/shared.hpp>
#include <lanewise/result.hpp>

#include <array>
#include <cstdint>
#include <mutex>
#include <vector>

namespace lanewise::detail {

class DeviceState;

/// A stream that writes from the host may hold pinned memory to do so, so the same few are used for that.
enum class StreamRole : std::uint8_t { uploads, general };

/// Any thread may call it.
class SpareStreams {
public:
    explicit SpareStreams(DeviceState& device) : device_(device) {}

    Result<Shared<StreamState>> take(StreamRole role);
    /// Needs: its work has ended, and its fault has been taken.
    void give_back(StreamRole role, const Shared<StreamState>& stream);

private:
    DeviceState& device_;
    std::mutex mutex_;
    std::array<std::vector<Shared<StreamState>>, 2> by_role_;
};

}  // namespace lanewise::detail
