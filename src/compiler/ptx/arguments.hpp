#pragma once

#include <llvm/IR/Function.h>

#include <cstdint>
#include <optional>

namespace lanewise::compiler::ptx {

/// Where in the kernel's argument block `address` points, if that is a constant.
std::optional<std::int64_t> argument_offset(const llvm::Function& kernel, const llvm::Value* address);

/// Reads a variable that is only ever a copy of an argument from the argument block itself.
/// Otherwise each thread would copy an array that is passed by value and indexed at run time.
void forward_argument_copies(llvm::Function& kernel);

/// Loads each view's address once, at the start. The optimiser sinks a copy into every branch that uses it.
void hoist_view_addresses(llvm::Function& kernel);

/// Lets the kernel take the argument block's address with no copy of it, where loads alone do not serve.
/// Returns whether it did so, since that needs PTX 7.7.
bool make_grid_constant_if_needed(llvm::Function& kernel);

}  // namespace lanewise::compiler::ptx
