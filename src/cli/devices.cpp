// lanewise devices: what is here, and why anything is not.

#include <lanewise/device.hpp>

#include "cli/command.hpp"
#include "message/message.hpp"

#include <algorithm>
#include <cstdio>
#include <memory>

namespace lanewise::cli {
namespace {

std::string describe(const DeviceInfo& device) {
    const double gibibytes = static_cast<double>(device.memory_bytes) / (1 << 30);
    if (device.kind == DeviceKind::cpu) {
        return text("{:<8} {}: {} thread{}, {:.1f} GiB\n", device.name, device.model, device.compute_units,
                    device.compute_units == 1 ? "" : "s", gibibytes);
    }
    if (device.kind == DeviceKind::webgpu) {
        const std::string subgroups =
            device.subgroup_size == 0 ? "no subgroups" : text("subgroups of {}", device.subgroup_size);
        return text("{:<8} {}: {}, {}, views of up to {} MiB, {:.1f} GiB\n", device.name, device.model,
                    device.is_software ? "software" : "hardware", subgroups, device.max_view_bytes >> 20, gibibytes);
    }
    return text("{:<8} {}: compute capability {}.{}, {} multiprocessors, {:.1f} GiB\n", device.name, device.model,
                device.compute_capability / 10, device.compute_capability % 10, device.compute_units, gibibytes);
}

Result<void> list_devices(const std::string& only) {
    if (!only.empty()) {
        std::fputs(describe(LW_TRY(Device::open(only)).info()).c_str(), stdout);
        return {};
    }
    const std::vector<DeviceInfo> devices = Device::list();
    for (const DeviceInfo& device : devices) std::fputs(describe(device).c_str(), stdout);
    std::fflush(stdout);
    // To open a kind that is not listed gives the reason. Many a machine has no GPU, but none lacks a processor.
    for (const auto& [kind, name] : {std::pair(DeviceKind::cuda, "cuda"), std::pair(DeviceKind::webgpu, "webgpu")}) {
        if (std::ranges::contains(devices, kind, &DeviceInfo::kind)) continue;
        if (const Result<Device> gpu = Device::open(name); !gpu) {
            std::fputs(text("note: {}\n", gpu.error().message()).c_str(), stderr);
        }
    }
    if (std::ranges::contains(devices, DeviceKind::cpu, &DeviceInfo::kind)) return {};
    return Device::open("cpu").transform([](const Device&) {});
}

}  // namespace

Command devices_command() {
    const auto only = std::make_shared<std::string>();
    return {.name = "devices",
            .help = "List the devices that are here, best first",
            .options = {{.names = "--device", .help = "Open and show this device alone", .value = only.get()}},
            .run = [only] { return list_devices(*only); }};
}

}  // namespace lanewise::cli
