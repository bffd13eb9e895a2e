#pragma once

#include <llvm/IR/Function.h>

namespace lanewise::compiler::ptx {

/// Keeps the bytes or halves of a loaded word together through phis, and takes them apart where they are used.
/// SROA gives each its own phi, which costs a register apiece and makes the thread wait for the load at once.
/// Needs: widen_loads.
void pack_phis(llvm::Function& kernel);

}  // namespace lanewise::compiler::ptx
