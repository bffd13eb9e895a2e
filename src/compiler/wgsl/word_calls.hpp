#pragma once
// Makes and recognises the memory calls of words.hpp.

#include <llvm/IR/IRBuilder.h>

#include <cstdint>
#include <optional>

namespace lanewise::compiler::wgsl {

enum class WordOperation : std::uint8_t {
    load,
    store,
    load4,
    store4,
    atomic_add,
    atomic_sub,
    atomic_and,
    atomic_or,
    atomic_xor,
    atomic_umin,
    atomic_umax,
    atomic_exchange,
    atomic_load,
    compare_exchange,
};

/// A call's operands are the root, the index, and then its values.
struct WordCall {
    WordOperation operation;
    std::uint32_t root;
    llvm::Value* index;  ///< A word, or a quad.
};

std::optional<WordCall> word_call_of(const llvm::Value& value);

/// The function's name after "wgsl.": "load4", "atomic.umin".
llvm::StringRef name_of(WordOperation operation);

/// Includes compare_exchange.
inline bool is_atomic(WordOperation operation) { return operation >= WordOperation::atomic_add; }

/// To LLVM the roots are one hidden state, which loads read and the other calls write. No two calls are ever merged
/// into one with a variable root.
llvm::CallInst* create_word_call(llvm::IRBuilderBase& builder, WordOperation operation, std::uint32_t root,
                                 llvm::Value* index, llvm::ArrayRef<llvm::Value*> values = {});

/// Lets a load of the arguments or of a constant move past stores, and give way to an identical one.
void mark_unchanging(llvm::CallInst& load);

}  // namespace lanewise::compiler::wgsl
