#pragma once
// How busy and how full each device is, counting every process.

#include <lanewise/device.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace lanewise::cli {

/// Each is absent where the system does not say.
struct DeviceUsage {
    std::optional<std::size_t> used_bytes;
    std::optional<std::uint32_t> load_percent;
};

/// All cores' time since the machine started, in clock ticks.
struct ProcessorTime {
    std::uint64_t busy = 0;
    std::uint64_t total = 0;

    /// From the first line of /proc/stat.
    static ProcessorTime parse(const std::string& line);
    [[nodiscard]] std::optional<std::uint32_t> percent_busy_since(ProcessorTime earlier) const;
};

class UsageMeter {
public:
    /// The processor's load is that since the last call. The first takes a tenth of a second.
    std::vector<DeviceUsage> measure(std::span<const DeviceInfo> devices);

private:
    std::optional<ProcessorTime> previous_;
};

}  // namespace lanewise::cli
