#pragma once
// Gives a flattened kernel's memory the form that back ends take.

#include "compiler/hidden_arguments.hpp"

#include <llvm/IR/Function.h>

namespace lanewise::compiler {

/// Makes each call of lanewise_shared a global in the shared section.
void create_shared_arrays(llvm::Function& entry);

/// Makes dynamic shared memory one more such global, and its size a hidden argument. False if the kernel has none.
bool create_dynamic_shared_array(llvm::Function& entry, HiddenArguments& hidden);

/// Replaces the address of each global that has no copy on the device by a distinct number.
/// Needs: a verified kernel, which may pass and compare such addresses but never follows one.
void number_host_globals(llvm::Module& module);

}  // namespace lanewise::compiler
