#pragma once

#include "compiler/check/device_calls.hpp"

namespace lanewise::compiler::check {

/// Tells the device of each pass of a loop that does the same again unless memory changes: a spin-wait. The device then
/// runs other threads, and knows that the loop will never end if none of them changes anything.
/// Needs: no other call of the device has been added.
void watch_waiting_loops(llvm::Function& entry, DeviceCalls& device);

}  // namespace lanewise::compiler::check
