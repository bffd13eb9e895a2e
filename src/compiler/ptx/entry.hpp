#pragma once

#include "compiler/lower/launch_shape.hpp"

namespace lanewise::compiler::ptx {

/// Replaces `kernel.entry` with a PTX kernel of the same name, which takes the argument block by value, runs the old
/// entry for each of the thread's indices, and reports a fault to the host.
/// Guarantees: no `lanewise_global_id` or `lanewise_report` is left; if any thread waits for the previous launch, all
/// do.
LaunchShape build_entry(Kernel& kernel);

}  // namespace lanewise::compiler::ptx
