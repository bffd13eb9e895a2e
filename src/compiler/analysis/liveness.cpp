#include "compiler/analysis/liveness.hpp"

#include <llvm/IR/CFG.h>
#include <llvm/IR/Instructions.h>

namespace lanewise::compiler {

llvm::BasicBlock* block_of(const llvm::Use& use) {
    auto* user = llvm::cast<llvm::Instruction>(use.getUser());
    const auto* phi = llvm::dyn_cast<llvm::PHINode>(user);
    return phi != nullptr ? phi->getIncomingBlock(use) : user->getParent();
}

llvm::SetVector<llvm::BasicBlock*> blocks_needing(llvm::Instruction& value) {
    llvm::SetVector<llvm::BasicBlock*> blocks;
    const auto add = [&](llvm::BasicBlock* block) {
        if (block != value.getParent()) blocks.insert(block);
    };
    for (const llvm::Use& use : value.uses()) add(block_of(use));
    for (std::size_t next = 0; next < blocks.size(); ++next) {
        for (llvm::BasicBlock* predecessor : llvm::predecessors(blocks[next])) add(predecessor);
    }
    return blocks;
}

}  // namespace lanewise::compiler
