#pragma once
// The steps of lower_memory that are there for speed alone.

#include <llvm/IR/Function.h>

namespace lanewise::compiler::wgsl {

/// Reads only the low word of each view's count. No binding reaches 4 GiB.
void narrow_view_counts(llvm::Function& entry);

/// Unrolls short loops and those that ask for it, so that small local arrays become values.
void promote_local_arrays(llvm::Function& entry);

/// Makes a 32-bit counter of each 64-bit one that provably fits.
void narrow_counters(llvm::Function& entry);

void merge_equal_values(llvm::Function& entry);

/// Simplifies arithmetic, with 32 bits as the only native width. The control flow stays as it is.
void simplify_words(llvm::Function& entry);

}  // namespace lanewise::compiler::wgsl
