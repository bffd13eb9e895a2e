#include "runtime/host/limits.hpp"

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace lanewise::host {
namespace {

constexpr std::uint32_t most_threads = 1024;

/// Of the file's first 16 KiB; none where it cannot be read.
std::vector<std::string> lines_of(const std::string& path) {
    std::FILE* file = open_to_read(path);
    if (file == nullptr) return {};
    std::string contents(16 << 10, '\0');
    contents.resize(std::fread(contents.data(), 1, contents.size(), file));
    std::fclose(file);
    std::vector<std::string> lines;
    for (std::size_t start = 0; start < contents.size();) {
        const std::size_t end = std::min(contents.find('\n', start), contents.size());
        lines.push_back(contents.substr(start, end - start));
        start = end + 1;
    }
    return lines;
}

/// Empty for "max" and "-1", which both mean no limit.
std::optional<std::uint64_t> leading_number(const std::string& words) {
    std::uint64_t number = 0;
    if (std::from_chars(words.data(), words.data() + words.size(), number).ec != std::errc()) return std::nullopt;
    return number;
}

std::string first_line(const std::string& path) {
    const std::vector<std::string> lines = lines_of(path);
    return lines.empty() ? "" : lines.front();
}

void tighten(std::optional<std::uint64_t>& limit, std::optional<std::uint64_t> other) {
    if (other && (!limit || *other < *limit)) limit = other;
}

std::optional<std::uint64_t> cores_of(const std::string& quota_text, const std::string& period_text) {
    const auto quota = leading_number(quota_text);
    const auto period = leading_number(period_text);
    if (!quota || !period || *period == 0) return std::nullopt;
    return std::max<std::uint64_t>((*quota + *period - 1) / *period, 1);
}

void read_limits(const std::string& folder, CgroupLimits& limits) {
    tighten(limits.memory_bytes, leading_number(first_line(folder + "/memory.max")));
    tighten(limits.memory_bytes, leading_number(first_line(folder + "/memory.limit_in_bytes")));
    const std::string quota_and_period = first_line(folder + "/cpu.max");
    tighten(limits.cores, cores_of(quota_and_period, quota_and_period.substr(quota_and_period.find(' ') + 1)));
    tighten(limits.cores,
            cores_of(first_line(folder + "/cpu.cfs_quota_us"), first_line(folder + "/cpu.cfs_period_us")));
}

const CgroupLimits& own_limits() {
    static const CgroupLimits limits = is_windows || is_browser ? CgroupLimits() : cgroup_limits();
    return limits;
}

}  // namespace

CgroupLimits cgroup_limits(const std::string& root) {
    CgroupLimits limits;
    // Each line is `number:controllers:group`, with no controllers in version 2.
    for (const std::string& line : lines_of(root + "/proc/self/cgroup")) {
        const std::size_t first_colon = line.find(':');
        const std::size_t second_colon = line.find(':', first_colon + 1);
        if (second_colon == std::string::npos) continue;
        const std::string controllers = line.substr(first_colon + 1, second_colon - first_colon - 1);
        if (!controllers.empty() && !controllers.contains("memory") && !controllers.contains("cpu")) continue;
        std::string mount = root + "/sys/fs/cgroup/";
        mount += controllers;
        // A container may see only its own group, at the top of the mount: folders that are absent do no harm.
        for (std::string group = line.substr(second_colon + 1); group.contains('/'); group.resize(group.rfind('/'))) {
            read_limits(mount + group, limits);
        }
        read_limits(mount, limits);
    }
    return limits;
}

Result<std::uint32_t> thread_count() {
    const char* chosen = std::getenv("LANEWISE_THREADS");
    if (chosen == nullptr || *chosen == '\0') {
        return static_cast<std::uint32_t>(
            std::min({cores_in_affinity(), own_limits().cores.value_or(most_threads), std::uint64_t{most_threads}}));
    }
    const std::string digits = chosen;
    const std::uint64_t count = leading_number(digits).value_or(0);
    if (count >= 1 && count <= most_threads && digits.find_first_not_of("0123456789") == std::string::npos) {
        return static_cast<std::uint32_t>(count);
    }
    return std::unexpected(Error(ErrorKind::invalid_argument, "LANEWISE_THREADS is '" + digits +
                                                                  "'; set it to a number from 1 to " +
                                                                  std::to_string(most_threads) + ", or unset it"));
}

std::size_t memory_limit() {
    const std::uint64_t physical = physical_memory();
    return std::min(physical, own_limits().memory_bytes.value_or(physical));
}

std::optional<std::string> system_field(const std::string& path, std::string_view key) {
    for (const std::string& line : lines_of(path)) {
        const std::size_t colon = line.find_first_not_of(" \t", key.size());
        if (!line.starts_with(key) || colon == std::string::npos || line[colon] != ':') continue;
        return line.substr(std::min(line.find_first_not_of(" \t", colon + 1), line.size()));
    }
    return std::nullopt;
}

}  // namespace lanewise::host
