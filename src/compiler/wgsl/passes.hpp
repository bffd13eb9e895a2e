#pragma once
// The few of LLVM's passes that suit WGSL. Its -O2 would invent odd widths, vectors and library calls.

#include <llvm/IR/Function.h>

namespace lanewise::compiler::wgsl {

/// `pipeline` is in the syntax of `opt -passes`.
void run_passes(llvm::Function& function, llvm::StringRef pipeline);

/// A quick clean-up, which may bring in any type or intrinsic.
void tidy(llvm::Function& function);

/// Folds the bounds checks that always hold, unrolls loops, and keeps in variables the arrays that this frees.
void optimise(llvm::Function& function);

/// Needs: lower_numbers. Brings in no new type, and no intrinsic.
void tidy_words(llvm::Function& function);

}  // namespace lanewise::compiler::wgsl
