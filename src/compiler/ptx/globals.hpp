#pragma once

#include <lanewise/result.hpp>

#include <llvm/IR/Module.h>

#include <cstdint>

namespace lanewise::compiler::ptx {

/// Moves shared arrays to their address space, and makes constants private to the module.
/// The arrays stay declarations, so that the optimiser takes each for a separate object that others can change.
void place_globals(llvm::Module& module);

/// Gives the shared arrays their storage, and returns how many bytes of it the launch must provide.
/// With `is_sized_by_launch` that is all of it, and the launch's dynamic shared memory follows.
/// Needs: place_globals. Run after optimising, which drops the arrays that are never used.
Result<std::uint32_t> allocate_shared_memory(llvm::Module& module, bool is_sized_by_launch);

}  // namespace lanewise::compiler::ptx
