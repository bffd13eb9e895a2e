#pragma once
// The file through which programs report to `lanewise profile`. The command writes a heading, and every process
// appends records. Each is text that ends in a zero byte, so a process that is killed spoils one record at most.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace lanewise::profile {

/// Holds the log's path.
inline constexpr const char* log_variable = "LANEWISE_PROFILE_LOG";

struct Settings {
    std::uint64_t limit = 1'000'000;  ///< Of the operations that one process times.
    bool whole_replays = false;
};

enum class Kind : char {
    kernel = 'k',
    copy = 'c',
    replay = 'r',
    process = 'p',     ///< The program called `name` has opened a device.
    over_limit = 'l',  ///< The process times nothing more.
    unawaited = 'u',   ///< It exited with `amount` operations that it had not waited for.
};

/// The stream that stands for Device::upload. The default stream is 1.
inline constexpr std::uint32_t upload_stream = 0;

struct Record {
    Kind kind = Kind::kernel;
    std::uint32_t process = 0;
    std::uint32_t stream = 0;
    std::int64_t start = 0;  ///< Nanoseconds on the host's monotonic clock.
    std::int64_t end = 0;
    std::uint64_t amount = 0;  ///< A copy's bytes.
    std::string_view device;
    std::string_view name;
};

std::string heading_for(const Settings& settings);
/// Empty unless `log` starts with a heading of this release's version.
std::optional<Settings> read_heading(std::string_view log);

/// The name is cut at a zero byte.
void append_record(std::string& log, const Record& record);
/// Removes the next whole record from `log`, along with the heading or damage before it. It points into `log`.
std::optional<Record> take_record(std::string_view& log);

}  // namespace lanewise::profile
