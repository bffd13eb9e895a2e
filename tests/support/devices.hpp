#pragma once
// Runs a test on each device: `Device device = GENERATE(every_device());`

#include <lanewise/device.hpp>

#include <catch2/catch_message.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/catch_tostring.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <cstddef>
#include <cstdlib>
#include <optional>
#include <string>
#include <vector>

template <>
struct Catch::StringMaker<lanewise::Device> {
    static std::string convert(const lanewise::Device& device) { return device.info().name; }
};

namespace lanewise::test {

/// Every device present, or the one that LANEWISE_DEVICE names. One that does not open fails the test.
inline std::vector<Device> devices_under_test() {
    std::vector<std::string> names;
    if (const char* named = std::getenv("LANEWISE_DEVICE"); named != nullptr && *named != '\0') {
        names.emplace_back(named);
    } else {
        for (const DeviceInfo& info : Device::list()) names.push_back(info.name);
    }
    std::vector<Device> devices;
    for (const std::string& name : names) {
        const Result<Device> device = Device::open(name);
        if (!device) FAIL(device.error().message());
        devices.push_back(*device);
    }
    if (devices.empty()) FAIL("no device is present; `lanewise devices` says why");
    return devices;
}

class DeviceGenerator final : public Catch::Generators::IGenerator<Device> {
public:
    /// Catch calls this at the start of each pass, so the message covers every assertion of that pass.
    const Device& get() const override {
        const Device& device = devices_[position_];
        message_.reset();
        message_.emplace(Catch::MessageBuilder("INFO", CATCH_INTERNAL_LINEINFO, Catch::ResultWas::Info)
                         << "on device " << device.info().name);
        return device;
    }

    bool next() override {
        message_.reset();
        return ++position_ < devices_.size();
    }

private:
    std::vector<Device> devices_ = devices_under_test();
    std::size_t position_ = 0;
    mutable std::optional<Catch::ScopedMessage> message_;
};

inline Catch::Generators::GeneratorWrapper<Device> every_device() { return {new DeviceGenerator}; }

}  // namespace lanewise::test
