#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Function.h>

#include <vector>

namespace lanewise::compiler {

/// Where the paths from each branch meet again. Unlike LLVM's post-dominators, this ignores paths that never return,
/// so that the unreachable default of a switch does not make the rest of the function depend on that switch.
class Reconvergence {
public:
    explicit Reconvergence(llvm::Function& function);

    /// The first block after `block` on every path from it to a return. Null where there is none.
    [[nodiscard]] llvm::BasicBlock* join_of(const llvm::BasicBlock& block) const { return joins_.lookup(&block); }

    /// The blocks on the paths from `block` to its join: those that its branch controls, directly or not.
    [[nodiscard]] std::vector<llvm::BasicBlock*> controlled_by(llvm::BasicBlock& block) const;

private:
    /// Has a key for each block that can reach a return.
    llvm::DenseMap<const llvm::BasicBlock*, llvm::BasicBlock*> joins_;
};

}  // namespace lanewise::compiler
