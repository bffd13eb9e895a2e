#pragma once
// What NVIDIA's libraries say of themselves and of their cards, for `doctor` and `devices`. No context is made.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

namespace lanewise::cuda {

/// The address of a function of libcuda or of NVML, NVIDIA's management library; null if it is absent.
using FindSymbol = std::function<void*(const char* name)>;
/// In the libraries that are installed, which it loads for good.
void* find_installed_symbol(const char* name);

enum class DriverState : std::uint8_t {
    absent,
    stub,  ///< The toolkit's stand-in, which is only for linking.
    sees_no_gpu,
    module_mismatch,  ///< The library and the kernel module are of different releases.
    failed,
    working,
};

struct DriverSurvey {
    DriverState state = DriverState::absent;
    int serves = 0;       ///< The newest CUDA release: 12040 for 12.4.
    std::string release;  ///< The library's: "550.54.14". Empty where its file's name does not say.
    std::string error;    ///< Why it did not start.
};

DriverSurvey survey_driver(const FindSymbol& find = find_installed_symbol);

/// By all processes. Each is absent where the library or the card does not say.
struct CardUsage {
    std::optional<std::size_t> used_bytes;
    std::optional<std::uint32_t> load_percent;  ///< Of the last second or less, the share in which a kernel ran.
};

/// Of `cuda:ordinal`. The driver has been started.
CardUsage measure_card(std::uint32_t ordinal, const FindSymbol& find = find_installed_symbol);

}  // namespace lanewise::cuda
