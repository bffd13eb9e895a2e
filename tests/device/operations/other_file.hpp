#pragma once
// Variables that kernels in two files share.

#include <lanewise/lanewise.hpp>

namespace lanewise::test {

inline Global<std::uint32_t> inline_total;
extern Constant<std::uint32_t> declared_step;

/// Adds `declared_step` to `inline_total`, `times` times.
Result<void> add_steps_in_other_file(const Device& device, std::uint32_t times);

}  // namespace lanewise::test
