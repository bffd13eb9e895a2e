#include "device/operations/other_file.hpp"

namespace lanewise::test {

Constant<std::uint32_t> declared_step{5};

Result<void> add_steps_in_other_file(const Device& device, std::uint32_t times) {
    return device.launch(times, [](Index) { atomic_add(*inline_total, *declared_step); });
}

}  // namespace lanewise::test
