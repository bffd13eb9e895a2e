#include "cli/device_usage.hpp"

#include "runtime/cuda/survey.hpp"
#include "runtime/host/limits.hpp"

#include <algorithm>
#include <fstream>
#include <sstream>
#include <string>

namespace lanewise::cli {
namespace {

/// Ten of the kernel's ticks.
constexpr std::uint32_t first_sample_microseconds = 100'000;

ProcessorTime processor_time() {
    std::string line;
    std::getline(std::ifstream("/proc/stat"), line);
    return ProcessorTime::parse(line);
}

/// Where a control group's limit is the device's total, what counts against that limit.
std::optional<std::size_t> used_host_memory() {
    const std::size_t physical = host::physical_memory();
    if (host::memory_limit() < physical) {
        for (const char* file : {"/sys/fs/cgroup/memory.current", "/sys/fs/cgroup/memory/memory.usage_in_bytes"}) {
            if (std::size_t bytes = 0; std::ifstream(file) >> bytes) return bytes;
        }
        return std::nullopt;
    }
    return host::available_memory().transform([&](std::size_t free) { return physical - std::min(free, physical); });
}

DeviceUsage card_usage(const DeviceInfo& card) {
    const cuda::CardUsage usage = cuda::measure_card(std::stoul(card.name.substr(card.name.find(':') + 1)));
    if (usage.used_bytes) return {usage.used_bytes, usage.load_percent};
    // This counts the context that it makes, so it is only for want of NVML.
    const Result<std::size_t> free = Device::open(card.name).and_then(&Device::free_memory);
    if (!free) return {.load_percent = usage.load_percent};
    return {card.memory_bytes - std::min(*free, card.memory_bytes), usage.load_percent};
}

/// The `cuda` device that is this GPU. WebGPU gives only the model to tell it by.
const DeviceInfo* card_behind(const DeviceInfo& device, std::span<const DeviceInfo> devices) {
    if (device.kind == DeviceKind::cuda) return &device;
    const auto is_twin = [&](const DeviceInfo& other) { return other.model == device.model; };
    const auto is_card = [&](const DeviceInfo& other) { return other.kind == DeviceKind::cuda && is_twin(other); };
    const auto card = std::ranges::find_if(devices, is_card);
    return card != devices.end() && std::ranges::count_if(devices, is_twin) == 2 ? &*card : nullptr;
}

}  // namespace

ProcessorTime ProcessorTime::parse(const std::string& line) {
    // cpu user nice system idle iowait irq softirq steal, and then guests' time, which `user` has counted.
    std::istringstream fields(line);
    std::string label;
    fields >> label;
    ProcessorTime time;
    std::uint64_t ticks = 0;
    for (int field = 0; field < 8 && fields >> ticks; ++field) {
        time.total += ticks;
        if (field != 3 && field != 4) time.busy += ticks;
    }
    return time;
}

std::optional<std::uint32_t> ProcessorTime::percent_busy_since(ProcessorTime earlier) const {
    if (total <= earlier.total || busy < earlier.busy) return std::nullopt;
    return std::min<std::uint64_t>(100 * (busy - earlier.busy) / (total - earlier.total), 100);
}

std::vector<DeviceUsage> UsageMeter::measure(std::span<const DeviceInfo> devices) {
    if (!previous_) {
        previous_ = processor_time();
        host::nap(first_sample_microseconds);
    }
    const ProcessorTime now = processor_time();
    const DeviceUsage processor{used_host_memory(), now.percent_busy_since(*previous_)};
    previous_ = now;

    std::vector<DeviceUsage> usages;
    for (const DeviceInfo& device : devices) {
        const DeviceInfo* card = card_behind(device, devices);
        DeviceUsage usage = device.is_software ? processor : card != nullptr ? card_usage(*card) : DeviceUsage{};
        if (usage.used_bytes) usage.used_bytes = std::min(*usage.used_bytes, device.memory_bytes);
        usages.push_back(usage);
    }
    return usages;
}

}  // namespace lanewise::cli
