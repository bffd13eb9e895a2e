#pragma once

#include "compiler/wgsl/memory/roots.hpp"

namespace lanewise::compiler::wgsl {

/// Rewrites atomic operations as word calls, or as loops of them, and as plain accesses where no other thread can
/// write. An atomic load becomes a volatile one. WGSL's atomics are all relaxed, so orderings are lost.
/// Refuses 64-bit atomics, and fences between threads. Needs: resolve_pointers.
Result<void> lower_atomics(llvm::Function& entry, const RootTable& roots);

}  // namespace lanewise::compiler::wgsl
