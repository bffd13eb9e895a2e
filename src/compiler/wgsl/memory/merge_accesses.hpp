#pragma once

#include "compiler/wgsl/memory/roots.hpp"

namespace lanewise::compiler::wgsl {

/// Within each block, joins the pieces of an aligned word into an i32, and the words of an aligned quad of a view or a
/// shared array into a <4 x i32>. Stores that leave part of such a word alone become one masked write.
/// Needs: split_accesses, and equal offsets to be the same value.
void merge_accesses(llvm::Function& entry, const RootTable& roots);

}  // namespace lanewise::compiler::wgsl
