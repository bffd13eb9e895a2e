#pragma once
// What a profiled command's processes logged, in order.

#include "runtime/profile/log.hpp"

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace lanewise::cli {

/// It points into the log that it was read from.
struct Timeline {
    /// Kernels, copies and replays, by process, device, stream and time. The first in time starts at 0, and no two
    /// of one stream overlap.
    std::vector<profile::Record> operations;
    std::map<std::uint32_t, std::string_view> programs;  ///< By process.
    bool reached_limit = false;
    std::uint64_t unawaited = 0;

    static Timeline read(std::string_view log);
};

inline bool on_same_stream(const profile::Record& a, const profile::Record& b) {
    return a.process == b.process && a.device == b.device && a.stream == b.stream;
}

/// The table of kernels and copies for each device.
std::string summarise(const Timeline& timeline);

}  // namespace lanewise::cli
