#pragma once

#include <llvm/IR/IRBuilder.h>

namespace lanewise::compiler::cpu {

/// A loop from `first` up to `last`, which runs at least once. The unroller leaves it alone, so that it reaches the
/// vectoriser whole and stays cheap to compile.
class CountedLoop {
public:
    /// Ends the builder's block, and leaves the builder at the top of the body.
    CountedLoop(llvm::IRBuilder<>& builder, llvm::Value* first, llvm::Value* last, std::uint64_t step = 1);

    [[nodiscard]] llvm::PHINode* counter() const { return counter_; }

    /// Ends the body at the builder's block, and leaves the builder after the loop.
    /// `parallel_accesses`, unless null, is a group of accesses that do not depend on other iterations.
    void close(llvm::IRBuilder<>& builder, llvm::MDNode* parallel_accesses) const;

private:
    llvm::PHINode* counter_;
    llvm::Value* last_;
    std::uint64_t step_;
};

}  // namespace lanewise::compiler::cpu
