#include "cli/doctor/trial.hpp"

#include <lanewise/device.hpp>
#include <lanewise/kernel.hpp>

#include <array>

namespace lanewise::cli::doctor {
namespace {

void square(Index index, Disjoint<int> values) { values[index] *= values[index]; }

}  // namespace

Result<void> try_device(std::string_view name) {
    const Device device = LW_TRY(Device::open(name));
    const auto values = LW_TRY(device.upload(std::array{2, 3, 4, 5}));
    LW_TRY(device.launch(values.size(), kernel<square>, values));
    if (LW_TRY(values.read()) == std::vector{4, 9, 16, 25}) return {};
    return std::unexpected(
        Error(ErrorKind::driver, "it gave a wrong result; update its driver, or use another device"));
}

}  // namespace lanewise::cli::doctor
