#pragma once

#include "compiler/lower/launch_shape.hpp"

namespace lanewise::compiler::ptx {

/// As `build_entry`, for a kernel that is exported. The new entry takes the user's parameters after the argument block,
/// numbers threads and groups across all three axes, and reports a fault as CUDA's `assert` does.
/// Guarantees: no `lanewise_view`, `lanewise_report` or placeholder for a thread's place is left.
LaunchShape build_exported_entry(Kernel& kernel);

/// Takes the argument block out of that entry, and gives it its name. An error where the kernel needs something that
/// only Lanewise's runtime provides.
Result<void> finish_exported_entry(Kernel& kernel, std::uint32_t dynamic_shared_bytes);

}  // namespace lanewise::compiler::ptx
