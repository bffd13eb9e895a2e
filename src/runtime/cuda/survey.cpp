#include "runtime/cuda/survey.hpp"

#include "message/message.hpp"
#include "runtime/cuda/driver.hpp"
#include "runtime/host/system.hpp"

#include <filesystem>
#include <string_view>
#include <utility>

namespace lanewise::cuda {
namespace {

// The values of CUresult that only cuInit gives.
constexpr Status stub_library{34};
constexpr Status system_driver_mismatch{803};
constexpr Status compat_not_supported_on_device{804};

/// nvmlMemory_t.
struct ManagedMemory {
    unsigned long long total;
    unsigned long long free;
    unsigned long long used;
};
/// nvmlUtilization_t.
struct ManagedLoad {
    unsigned kernels_percent;
    unsigned memory_percent;
};

/// Whether the function is there and succeeds. Both libraries return 0 for success.
template <class... Arguments>
bool call_symbol(const FindSymbol& find, const char* name, Arguments... arguments) {
    const auto function = reinterpret_cast<Status (*)(Arguments...)>(find(name));
    return function != nullptr && function(arguments...) == Status::success;
}

/// libcuda.so.1 is a link to a file such as libcuda.so.550.54.14.
std::string release_of_library(void* symbol) {
    std::error_code unknown;
    const std::string path = std::filesystem::canonical(host::path_of_symbol(symbol), unknown).string();
    constexpr std::string_view stem = "/libcuda.so.";
    const std::size_t start = path.rfind(stem);
    if (start == std::string_view::npos) return {};
    const std::string release = path.substr(start + stem.size());
    return release.starts_with('1') ? "" : release;
}

/// CUDA_VISIBLE_DEVICES renumbers cards for the driver and not for NVML, so only a card's UUID means the same to both.
void* managed_card(std::uint32_t ordinal, const FindSymbol& find) {
    DeviceHandle device = 0;
    unsigned char bytes[16] = {};
    if (!call_symbol(find, "cuDeviceGet", &device, static_cast<int>(ordinal)) ||
        !call_symbol(find, "cuDeviceGetUuid_v2", &bytes[0], device) || !call_symbol(find, "nvmlInit_v2")) {
        return nullptr;
    }
    std::string uuid;
    for (std::size_t index = 0; index < sizeof bytes; ++index) {
        const bool starts_group = index == 0 || index == 4 || index == 6 || index == 8 || index == 10;
        uuid += text("{}{:02x}", starts_group ? "-" : "", bytes[index]);
    }
    for (const char* kind : {"GPU", "MIG"}) {
        void* card = nullptr;
        if (call_symbol(find, "nvmlDeviceGetHandleByUUID", (kind + uuid).c_str(), &card)) return card;
    }
    return nullptr;
}

}  // namespace

void* find_installed_symbol(const char* name) {
    const bool manages = std::string_view(name).starts_with("nvml");
    const Result<void*> library = host::open_library(manages ? host::nvml_library : host::cuda_library);
    return library ? host::find_symbol(*library, name) : nullptr;
}

DriverSurvey survey_driver(const FindSymbol& find) {
    void* start = find("cuInit");
    if (start == nullptr) return {};
    DriverSurvey survey{.state = DriverState::failed, .release = release_of_library(start)};
    call_symbol(find, "cuDriverGetVersion", &survey.serves);
    const Status status = reinterpret_cast<decltype(Api::cuInit)>(start)(0);
    if (status == Status::success) survey.state = DriverState::working;
    if (status == Status::no_device) survey.state = DriverState::sees_no_gpu;
    if (status == stub_library) survey.state = DriverState::stub;
    if (status == system_driver_mismatch || status == compat_not_supported_on_device) {
        survey.state = DriverState::module_mismatch;
    }
    if (status == Status::success) return survey;
    const char* name = nullptr;
    survey.error =
        call_symbol(find, "cuGetErrorName", status, &name) ? name : text("error {}", std::to_underlying(status));
    return survey;
}

CardUsage measure_card(std::uint32_t ordinal, const FindSymbol& find) {
    CardUsage usage;
    void* card = managed_card(ordinal, find);
    if (card == nullptr) return usage;
    if (ManagedMemory memory{}; call_symbol(find, "nvmlDeviceGetMemoryInfo", card, &memory)) {
        usage.used_bytes = memory.used;
    }
    if (ManagedLoad load{}; call_symbol(find, "nvmlDeviceGetUtilizationRates", card, &load)) {
        usage.load_percent = load.kernels_percent;
    }
    return usage;
}

}  // namespace lanewise::cuda
