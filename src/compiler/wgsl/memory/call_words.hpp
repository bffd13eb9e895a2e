#pragma once

#include "compiler/wgsl/memory/roots.hpp"

namespace lanewise::compiler::wgsl {

/// Rewrites loads and stores as word calls. Part of a word that other threads can reach is written with atomics, as
/// they may be writing its other bytes. A volatile access to such a word is atomic too.
/// Needs: split_accesses. Guarantees: no pointer is left.
void call_words(llvm::Function& entry, const RootTable& roots);

}  // namespace lanewise::compiler::wgsl
