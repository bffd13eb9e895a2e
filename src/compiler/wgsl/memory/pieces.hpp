#pragma once
// Cuts accesses into pieces of at most a word.

#include "compiler/wgsl/memory/roots.hpp"

namespace lanewise::compiler::wgsl {

/// Rewrites memcpy, memmove and memset as loads and stores, in a loop if they are long. Needs: resolve_pointers.
void expand_copies(llvm::Function& entry, const RootTable& roots);

/// Needs: resolve_pointers, and no atomics.
/// Guarantees: every load and store is of an i8, i16 or i32, and has all the alignment that known bits prove.
void split_accesses(llvm::Function& entry);

}  // namespace lanewise::compiler::wgsl
