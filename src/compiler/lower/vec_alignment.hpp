#pragma once
// A Vec is aligned to its whole size, but `vec[k]` is a plain reference, so Clang gives it one element's alignment.

#include <llvm/IR/Function.h>

namespace lanewise::compiler {

/// Whether `address` indexes an array of `lanewise::Vec`.
bool indexes_vecs(const llvm::Value& address);

/// Gives each load and store in a Vec the alignment that follows from its place there.
/// Needs: no pass has yet reordered the steps of an address, as LICM does.
void align_vec_accesses(llvm::Function& entry);

}  // namespace lanewise::compiler
