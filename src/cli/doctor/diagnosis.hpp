#pragma once
// Turns facts about a machine into findings. Nothing here looks at the machine itself.

#include <lanewise/device.hpp>

#include "cli/doctor/machine.hpp"
#include "runtime/cuda/survey.hpp"
#include "runtime/webgpu/survey.hpp"

#include <optional>
#include <string>
#include <vector>

namespace lanewise::cli::doctor {

/// Times ten: the newest that a kernel which Lanewise ships declares.
inline constexpr std::uint32_t shipped_ptx_version = 80;

struct Facts {
    Machine machine;
    cuda::DriverSurvey driver;
    webgpu::LibrarySurvey webgpu;
    std::vector<DeviceInfo> devices;
    Result<std::string> default_device = "cpu";
    Result<void> compiler;
    // Variables of the environment.
    std::optional<std::string> cuda_visible_devices;
    std::optional<std::string> nvidia_driver_capabilities;
    std::optional<std::string> vulkan_driver_files;
    std::optional<std::string> lanewise_device;
};

enum class Verdict : std::uint8_t {
    ok,
    note,     ///< Something is absent that the machine may well not be meant to have.
    warning,  ///< Hardware is there and goes unused.
    problem,  ///< Something is broken.
};

struct Finding {
    Verdict verdict;
    std::string statement;
    std::string remedy;  ///< Empty where there is nothing to do.
};

std::vector<Finding> diagnose_cuda(const Facts& facts);
std::vector<Finding> diagnose_webgpu(const Facts& facts);
/// Those two, then the compiler and the default device.
std::vector<Finding> diagnose(const Facts& facts);

/// Whether kernels are built for its architecture.
bool is_supported(const DeviceInfo& device);

}  // namespace lanewise::cli::doctor
