#pragma once

#include "compiler/wgsl/memory/roots.hpp"

namespace lanewise::compiler::wgsl {

/// Takes each pointer apart into a tag and an offset. An access that may reach several roots becomes a switch.
/// Needs: lower_pointer_calls and encode_held_pointers.
/// Guarantees: every pointer is a `wgsl.place`, used only as an address. No alloca or global is left.
Result<void> resolve_pointers(llvm::Function& entry, const RootTable& roots);

}  // namespace lanewise::compiler::wgsl
