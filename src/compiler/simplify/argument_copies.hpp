#pragma once

#include <llvm/IR/Function.h>

namespace lanewise::compiler {

/// Reads the argument block in place of each local that is only a copy of a part of it. Otherwise every thread would
/// copy an array that is passed by value and indexed at run time, once for each call that it goes through.
/// Needs: a flattened entry, after SROA. Returns whether anything changed.
bool read_arguments_in_place(llvm::Function& entry);

}  // namespace lanewise::compiler
