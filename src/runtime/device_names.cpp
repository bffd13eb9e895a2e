// Finds the device that a name means, and opens each only once.

#include "message/message.hpp"
#include "runtime/check/check.hpp"
#include "runtime/cpu/cpu.hpp"
#include "runtime/cuda/cuda.hpp"
#include "runtime/device_state.hpp"
#include "runtime/host/system.hpp"
#include "runtime/webgpu/webgpu.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <mutex>

namespace lanewise::detail {
namespace {

/// A back end. One with no `list` is opened only by name.
struct Family {
    std::string_view name;
    bool numbered;
    std::vector<DeviceInfo> (*list)();
    Result<std::unique_ptr<Backend>> (*open)(std::uint32_t ordinal);
};

/// Best first.
constexpr Family families[] = {
    {"cuda", true, cuda::list_devices, cuda::open_backend},
    {"webgpu", true, webgpu::list_devices, webgpu::open_backend},
    {"cpu", false, cpu::list_devices, [](std::uint32_t) { return cpu::open_backend(); }},
    {"check", false, nullptr, [](std::uint32_t) { return check::open_backend(); }},
};

struct Address {
    const Family* family;
    std::uint32_t ordinal;

    bool operator==(const Address&) const = default;
};

Result<Address> parse(std::string_view name) {
    for (const Family& family : families) {
        if (name == family.name) return Address{&family, 0};
        if (!family.numbered || !name.starts_with(text("{}:", family.name))) continue;
        std::uint32_t ordinal = 0;
        const char* last = std::to_address(name.end());
        const auto [end, error] =
            std::from_chars(std::to_address(name.begin()) + family.name.size() + 1, last, ordinal);
        if (error == std::errc() && end == last) return Address{&family, ordinal};
    }
    return failure(ErrorKind::not_found, "there is no device called '{}'; use cuda[:N], webgpu[:N], cpu or check",
                   name);
}

Result<DeviceState*> open_named(std::string_view name) {
    const Address address = LW_TRY(parse(name));
    struct Registry {
        std::mutex mutex;
        std::vector<std::pair<Address, DeviceState*>> devices;
    };
    static Registry& registry = *new Registry;
    const std::scoped_lock lock(registry.mutex);
    for (const auto& [known, device] : registry.devices) {
        if (known == address) return device;
    }
    std::unique_ptr<Backend> backend = LW_TRY(address.family->open(address.ordinal));
    std::unique_ptr<Queue> queue = LW_TRY(backend->create_queue());
    return registry.devices.emplace_back(address, new DeviceState(std::move(backend), std::move(queue))).second;
}

std::string best_name() {
    for (const DeviceInfo& info : cuda::list_devices()) {
        if (info.compute_capability >= cuda::oldest_capability) return info.name;
    }
    return host::is_browser || webgpu::has_hardware() ? "webgpu" : "cpu";
}

}  // namespace

Result<DeviceState*> open_device(std::string_view name) {
    if (!name.empty()) return open_named(name);
    const char* chosen = std::getenv("LANEWISE_DEVICE");
    if (chosen == nullptr || *chosen == '\0') return open_named(best_name());
    return open_named(chosen).transform_error([&](const Error& error) {
        return Error(error.kind(), text("LANEWISE_DEVICE={}: {}", chosen, error.message()));
    });
}

}  // namespace lanewise::detail

namespace lanewise {

std::vector<DeviceInfo> Device::list() {
    std::vector<DeviceInfo> devices;
    for (const detail::Family& family : detail::families) {
        if (family.list == nullptr) continue;
        for (DeviceInfo& info : family.list()) devices.push_back(std::move(info));
    }
    // A software adapter has the same processor as `cpu`, and makes less of it.
    std::ranges::stable_partition(
        devices, [](const DeviceInfo& info) { return info.kind != DeviceKind::webgpu || !info.is_software; });
    return devices;
}

}  // namespace lanewise
