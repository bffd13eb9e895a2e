#pragma once

#include <llvm/IR/Function.h>

namespace lanewise::compiler {

/// Under Microsoft's ABI a pointer to a virtual member leads to a thunk of no particular type, which finds the member
/// in the object's table. Guarantees: each call that may reach such a thunk looks in the table itself.
void bypass_virtual_thunks(llvm::Function& entry);

}  // namespace lanewise::compiler
