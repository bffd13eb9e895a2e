#include "compiler/analysis/reconvergence.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Instructions.h>

#include <optional>

namespace lanewise::compiler {

namespace {

/// The blocks that can reach a return, in post-order of the reversed graph.
std::vector<llvm::BasicBlock*> order_towards_returns(llvm::Function& function) {
    std::vector<llvm::BasicBlock*> order;
    llvm::SmallPtrSet<llvm::BasicBlock*, 32> seen;
    for (llvm::BasicBlock& block : function) {
        if (!llvm::isa<llvm::ReturnInst>(block.getTerminator())) continue;
        for (llvm::BasicBlock* earlier : llvm::inverse_post_order_ext(&block, seen)) order.push_back(earlier);
    }
    return order;
}

}  // namespace

// Iterative dominators on the reversed graph. Its root is numbered last, and stands for having returned.
Reconvergence::Reconvergence(llvm::Function& function) {
    const std::vector<llvm::BasicBlock*> order = order_towards_returns(function);
    const std::size_t root = order.size();
    llvm::DenseMap<const llvm::BasicBlock*, std::size_t> numbers;
    for (std::size_t number = 0; number < root; ++number) numbers[order[number]] = number;

    std::vector<std::optional<std::size_t>> parents(root);
    const auto common_ancestor = [&](std::size_t a, std::size_t b) {
        while (a != b) {
            std::size_t& lower = a < b ? a : b;
            lower = *parents[lower];
        }
        return a;
    };
    for (bool changed = true; changed;) {
        changed = false;
        for (std::size_t number = root; number-- > 0;) {
            std::optional<std::size_t> parent;
            for (const llvm::BasicBlock* successor : llvm::successors(order[number])) {
                const auto found = numbers.find(successor);
                if (found == numbers.end() || !parents[found->second]) continue;
                parent = parent ? common_ancestor(*parent, found->second) : found->second;
            }
            changed |= parents[number] != parent.value_or(root);
            parents[number] = parent.value_or(root);
        }
    }
    for (std::size_t number = 0; number < root; ++number) {
        joins_[order[number]] = parents[number] == root ? nullptr : order[*parents[number]];
    }
}

std::vector<llvm::BasicBlock*> Reconvergence::controlled_by(llvm::BasicBlock& block) const {
    const llvm::BasicBlock* join = join_of(block);
    const bool returns = joins_.contains(&block);
    llvm::SetVector<llvm::BasicBlock*, std::vector<llvm::BasicBlock*>> controlled;
    const auto follow = [&](llvm::BasicBlock* from) {
        for (llvm::BasicBlock* successor : llvm::successors(from)) {
            if (successor != join && joins_.contains(successor) == returns) controlled.insert(successor);
        }
    };
    follow(&block);
    for (std::size_t next = 0; next < controlled.size(); ++next) follow(controlled[next]);
    return controlled.takeVector();
}

}  // namespace lanewise::compiler
