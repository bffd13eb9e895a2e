// lanewise devices: what is here, and why anything is not.

#include <lanewise/device.hpp>

#include "cli/command.hpp"
#include "cli/device_usage.hpp"
#include "formats/json_text.hpp"
#include "formats/system/files.hpp"
#include "message/message.hpp"
#include "runtime/cpu/cpu.hpp"
#include "runtime/host/system.hpp"

#include <algorithm>
#include <cstdio>
#include <memory>

namespace lanewise::cli {
namespace {

using formats::json_string;

struct DevicesSettings {
    std::string only;
    bool json = false;
    bool watch = false;
};

double in_gibibytes(std::size_t bytes) { return static_cast<double>(bytes) / (1 << 30); }

std::string describe(const DeviceInfo& device) {
    const double gibibytes = in_gibibytes(device.memory_bytes);
    if (device.kind == DeviceKind::cpu || device.kind == DeviceKind::check) {
        return text("{:<8} {}: {} thread{}, {:.1f} GiB", device.name, device.model, device.compute_units,
                    device.compute_units == 1 ? "" : "s", gibibytes);
    }
    if (device.kind == DeviceKind::webgpu) {
        const std::string subgroups =
            device.subgroup_size == 0 ? "no subgroups" : text("subgroups of {}", device.subgroup_size);
        return text("{:<8} {}: {}, {}, views of up to {} MiB, {:.1f} GiB", device.name, device.model,
                    device.is_software ? "software" : "hardware", subgroups, device.max_view_bytes >> 20, gibibytes);
    }
    return text("{:<8} {}: compute capability {}.{}, {} multiprocessors, {:.1f} GiB", device.name, device.model,
                device.compute_capability / 10, device.compute_capability % 10, device.compute_units, gibibytes);
}

/// Those of target::Feature that hold in its kernels, then what else a kernel may need.
std::vector<std::string_view> features_of(const DeviceInfo& device) {
    std::vector<std::string_view> features;
    const auto add = [&](std::string_view feature, bool is_there) {
        if (is_there) features.push_back(feature);
    };
    const auto level = device.kind == DeviceKind::cpu ? cpu::usable_level().value_or(detail::CpuLevel::baseline)
                                                      : detail::CpuLevel::baseline;
    add("ptx", device.kind == DeviceKind::cuda);
    add("sm_80", device.compute_capability >= 80);
    add("sm_90", device.compute_capability >= 90);
    add("sm_90a", device.compute_capability == 90);
    add("wgsl", device.kind == DeviceKind::webgpu);
    add("cpu", device.kind == DeviceKind::cpu || device.kind == DeviceKind::check);
    add("check", device.kind == DeviceKind::check);
    add("avx2", level >= detail::CpuLevel::avx2);
    add("avx512", level >= detail::CpuLevel::avx512);
    add("double", device.kind != DeviceKind::webgpu);
    add("subgroups", device.subgroup_size != 0);
    return features;
}

std::string as_line(const DeviceInfo& device, const DeviceUsage& usage) {
    std::string line = describe(device);
    if (usage.used_bytes) line += text(", {:.1f} GiB used", in_gibibytes(*usage.used_bytes));
    if (usage.load_percent) line += text(", {}% load", *usage.load_percent);
    line += "; features:";
    for (const std::string_view feature : features_of(device)) line += text(" {}", feature);
    return line + '\n';
}

std::string as_json(const DeviceInfo& device, const DeviceUsage& usage) {
    const auto or_null = [](const auto& number) { return number ? text("{}", *number) : "null"; };
    std::string features;
    for (const std::string_view feature : features_of(device))
        features += (features.empty() ? "" : ", ") + json_string(feature);
    const std::string capability = device.kind == DeviceKind::cuda ? text(R"("{}.{}")", device.compute_capability / 10,
                                                                          device.compute_capability % 10)
                                                                   : "null";
    return text(R"({{"name": {}, "kind": {}, "model": {}, "is_software": {}, "compute_units": {}, )"
                R"("compute_capability": {}, "memory_bytes": {}, "used_bytes": {}, "load_percent": {}, )"
                R"("max_buffer_bytes": {}, "max_view_bytes": {}, "max_group_size": {}, "max_shared_bytes": {}, )"
                R"("subgroup_size": {}, "features": [{}]}})",
                json_string(device.name), json_string(device.name.substr(0, device.name.find(':'))),
                json_string(device.model), device.is_software, device.compute_units, capability, device.memory_bytes,
                or_null(usage.used_bytes), or_null(usage.load_percent), device.max_buffer_bytes, device.max_view_bytes,
                device.max_group_size, device.max_shared_bytes, device.subgroup_size, features);
}

void print_devices(std::span<const DeviceInfo> devices, UsageMeter& meter, const DevicesSettings& settings) {
    const std::vector<DeviceUsage> usages = meter.measure(devices);
    std::string listing;
    for (std::size_t index = 0; index < devices.size(); ++index) {
        if (settings.json && index > 0) listing += ", ";
        listing += (settings.json ? as_json : as_line)(devices[index], usages[index]);
    }
    if (settings.json) {
        listing = text(R"({{"version": 1, "devices": [{}]}})", listing) + '\n';
    } else if (settings.watch) {
        constexpr const char* clear_screen = "\033[H\033[J";
        listing = formats::system::is_terminal(stdout) ? clear_screen + listing : listing + '\n';
    }
    std::fputs(listing.c_str(), stdout);
    std::fflush(stdout);
}

/// To open a kind that is not listed gives the reason. Many a machine has no GPU, but none lacks a processor.
Result<void> explain_absences(std::span<const DeviceInfo> devices) {
    for (const auto& [kind, name] : {std::pair(DeviceKind::cuda, "cuda"), std::pair(DeviceKind::webgpu, "webgpu")}) {
        if (std::ranges::contains(devices, kind, &DeviceInfo::kind)) continue;
        if (const Result<Device> gpu = Device::open(name); !gpu) {
            std::fputs(text("note: {}\n", gpu.error().message()).c_str(), stderr);
        }
    }
    if (std::ranges::contains(devices, DeviceKind::cpu, &DeviceInfo::kind)) return {};
    return Device::open("cpu").transform([](const Device&) {});
}

Result<void> list_devices(const DevicesSettings& settings) {
    const std::vector<DeviceInfo> devices =
        settings.only.empty() ? Device::list() : std::vector{LW_TRY(Device::open(settings.only)).info()};
    UsageMeter meter;
    print_devices(devices, meter, settings);
    if (settings.only.empty()) LW_TRY(explain_absences(devices));
    while (settings.watch && std::ferror(stdout) == 0) {
        host::nap(1'000'000);
        print_devices(devices, meter, settings);
    }
    return {};
}

}  // namespace

Command devices_command() {
    const auto settings = std::make_shared<DevicesSettings>();
    return {.name = "devices",
            .help = "List the devices that are here, best first, with their memory, load and features",
            .options = {{.names = "--device", .help = "Open and show this device alone", .value = &settings->only},
                        {.names = "--json", .help = "Print one line of JSON instead", .value = &settings->json},
                        {.names = "--watch",
                         .help = "Print again each second, until interrupted",
                         .value = &settings->watch}},
            .run = [settings] { return list_devices(*settings); }};
}

}  // namespace lanewise::cli
