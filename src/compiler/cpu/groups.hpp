#pragma once

#include "compiler/kernel.hpp"

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Instructions.h>

namespace lanewise::compiler::cpu {

/// For each barrier and subgroup operation, the fault of its being reached by only some threads.
using CollectiveSites = llvm::DenseMap<const llvm::CallInst*, std::uint32_t>;

/// Appends those faults to the kernel's sites. Needs: its line tables.
CollectiveSites add_collective_sites(Kernel& kernel);

/// Turns `entry`, which runs one thread, into a function that runs a group of `size`, and replaces the local and global
/// ids, the barriers and the subgroup operations. A group whose threads part ways reaches `lanewise_report` and then
/// `unreachable`. Returns the access group that a loop over groups may treat as parallel, or null.
/// Needs: an entry block as open_prologue leaves it.
llvm::MDNode* run_whole_group(llvm::Function& entry, std::uint32_t size, const CollectiveSites& sites);

}  // namespace lanewise::compiler::cpu
