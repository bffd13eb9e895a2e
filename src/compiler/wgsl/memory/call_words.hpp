#pragma once

#include "compiler/wgsl/memory/roots.hpp"

#include <llvm/IR/IRBuilder.h>

namespace lanewise::compiler::wgsl {

/// Rewrites loads and stores as word calls. Part of a word that other threads can reach is written with atomics, as
/// they may be writing its other bytes. A volatile access to such a word is atomic too.
/// Needs: split_accesses. Guarantees: no pointer is left.
void call_words(llvm::Function& entry, const RootTable& roots);

/// Replaces the bits of a word that are not in `kept` with `bits`. `is_contended` if another thread may write the rest.
void write_bits(llvm::IRBuilderBase& builder, std::uint32_t root, llvm::Value* word, llvm::Value* kept,
                llvm::Value* bits, bool is_contended);

}  // namespace lanewise::compiler::wgsl
