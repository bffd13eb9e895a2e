#pragma once

#include "compiler/simplify/simplifier.hpp"

namespace lanewise::compiler {

/// Numbers the functions whose address is taken, and turns each call through a pointer into a switch over the
/// functions that it may reach. Any other value there is a fault.
/// Needs: a module that holds one kernel. Guarantees: no function has its address taken, and the only indirect calls
/// left are through pointers from outside the kernel. Returns whether anything changed.
bool resolve_indirect_calls(llvm::Function& entry, Simplifier& simplifier);

}  // namespace lanewise::compiler
