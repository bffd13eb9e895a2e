#pragma once
// A driver shuts down as the process exits, under any work that is still running. A software one then crashes.

#include "runtime/webgpu/gpu.hpp"

namespace lanewise::webgpu {

/// At exit, waits for a software adapter's work, and then makes the device lost for the destructors still to run.
void guard_exit(Gpu& gpu);

}  // namespace lanewise::webgpu
