#pragma once

#include "compiler/check/objects.hpp"

namespace lanewise::compiler::check {

/// Has the device look at each of `instructions` that reaches memory, or is a fence, before it runs. One that the
/// device forbids reaches no memory. Refuses an intrinsic whose accesses cannot be described.
Result<void> watch_accesses(llvm::ArrayRef<llvm::Instruction*> instructions, Objects& objects, DeviceCalls& device);

}  // namespace lanewise::compiler::check
