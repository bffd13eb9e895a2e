#pragma once

#include <llvm/IR/Function.h>

namespace lanewise::compiler::wgsl {

/// Repeats each `base + constant` that indexes memory beside its access. There a driver makes the constant part of the
/// instruction; hoisted out of a loop, each such index holds a register for the whole of it.
/// Needs: words only, and no pass after it that hoists or merges.
void sink_constant_offsets(llvm::Function& entry);

}  // namespace lanewise::compiler::wgsl
