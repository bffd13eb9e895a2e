#pragma once

#include <llvm/IR/Function.h>

namespace lanewise::compiler::wgsl {

/// Turns each short `memcpy` or `memset` among views and shared arrays into a load and a store. A bounds check then
/// guards the load alone, and a thread's next load need not wait for this store.
void expand_element_copies(llvm::Function& entry);

}  // namespace lanewise::compiler::wgsl
