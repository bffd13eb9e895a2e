#pragma once

#include "compiler/wgsl/words.hpp"

#include <llvm/IR/Instructions.h>

namespace lanewise::compiler::wgsl {

/// Marks the barriers that must order views as well as shared arrays, which is slow: the first barrier after a write
/// to a view, if any view is accessed later. Any two views may be of one buffer. To keep a write after an earlier read,
/// waiting is enough.
/// Needs: lower_memory.
void mark_storage_barriers(llvm::Function& function, const std::vector<Root>& roots);

bool is_storage_barrier(const llvm::CallInst& barrier);

}  // namespace lanewise::compiler::wgsl
