#pragma once

#include "compiler/check/device_calls.hpp"

namespace lanewise::compiler::check {

/// Replaces each placeholder for a thread's place, or for a meeting of threads, with what the device supplies.
void lower_operations(llvm::Function& entry, DeviceCalls& device);

}  // namespace lanewise::compiler::check
