#include "compiler/wgsl/control/region.hpp"

#include <llvm/IR/CFG.h>

namespace lanewise::compiler::wgsl {

namespace {

/// A node this deep starts afresh at the top of its region, under a flag. Only loops can then nest much further.
constexpr unsigned deepest_branch = 16;

}  // namespace

Region::Region(const llvm::Loop* loop, llvm::ArrayRef<const llvm::BasicBlock*> blocks, const llvm::LoopInfo& loops,
               unsigned depth, llvm::ArrayRef<const llvm::BasicBlock*> barriers)
    : loop_(loop), together_(blocks.size(), true) {
    for (const llvm::BasicBlock* block : blocks) {
        const llvm::Loop* own = loops.getLoopFor(block);
        numbers_[block] = nodes_.size();
        nodes_.push_back({.block = block, .inner = own == loop ? nullptr : own, .depth = depth});
    }
    std::vector<bool> has_barrier(nodes_.size());
    for (const llvm::BasicBlock* block : barriers) {
        if (is_left_for(block)) continue;
        for (const llvm::Loop* own = loops.getLoopFor(block); own != loop; own = own->getParentLoop()) {
            block = own->getHeader();
        }
        has_barrier[numbers_.at(block)] = true;
        keeps_together_ = true;
    }

    std::vector<std::vector<std::size_t>> predecessors(nodes_.size() + 1);
    for (std::size_t index = nodes_.size(); index-- > 0;) {
        const std::vector<std::size_t> successors = successors_of(nodes_[index]);
        std::size_t join = successors.empty() ? nodes_.size() : successors.front();
        for (std::size_t other : successors) {
            predecessors[other].push_back(index);
            while (join != other) {
                std::size_t& earlier = join < other ? join : other;
                earlier = nodes_[earlier].join;
            }
        }
        nodes_[index].join = join;
    }
    for (std::size_t index = 1; index < nodes_.size(); ++index) place(index, predecessors[index], has_barrier[index]);
}

std::optional<std::size_t> Region::node_for(const llvm::BasicBlock* target) const {
    if (is_left_for(target)) return keeps_together_ ? std::optional(nodes_.size()) : std::nullopt;
    return target == nodes_.front().block ? nodes_.size() : numbers_.at(target);
}

std::vector<std::size_t> Region::successors_of(const Node& node) const {
    llvm::SmallVector<llvm::BasicBlock*> exits;
    if (node.inner != nullptr) node.inner->getUniqueExitBlocks(exits);
    std::vector<const llvm::BasicBlock*> targets(exits.begin(), exits.end());
    if (node.inner == nullptr) llvm::append_range(targets, llvm::successors(node.block));

    std::vector<std::size_t> successors;
    for (const llvm::BasicBlock* target : targets) {
        const std::optional<std::size_t> next = node_for(target);
        if (next && !llvm::is_contained(successors, *next)) successors.push_back(*next);
    }
    return successors;
}

bool Region::post_dominates(std::size_t later, std::size_t earlier) const {
    while (earlier < later) earlier = nodes_[earlier].join;
    return earlier == later;
}

/// The parent may be any node in whose nest all of the predecessors are. The innermost needs the fewest flags.
void Region::place(std::size_t index, llvm::ArrayRef<std::size_t> predecessors, bool has_barrier) {
    std::size_t parent = predecessors.front();
    for (std::size_t other : predecessors) {
        while (parent != other) {
            std::size_t& later = parent > other ? parent : other;
            later = nodes_[later].parent;
        }
    }
    while (has_barrier && !together_[parent]) parent = nodes_[parent].parent;
    const bool is_too_deep = nodes_[parent].depth >= deepest_branch && !post_dominates(index, parent);
    if (is_too_deep) parent = 0;

    Node& node = nodes_[index];
    if (post_dominates(index, parent)) {
        // A long sequence becomes one list, and not a deep tree.
        if (nodes_[parent].place == Node::Place::after) parent = nodes_[parent].parent;
        node.place = Node::Place::after;
    } else {
        const bool has_one_way_in = predecessors.size() == 1 && predecessors.front() == parent;
        const bool fits_an_arm = has_one_way_in && nodes_[parent].inner == nullptr && !has_barrier;
        node.place = fits_an_arm ? Node::Place::arm : Node::Place::guarded;
    }
    node.parent = parent;
    node.depth = nodes_[parent].depth + (node.place == Node::Place::after ? 0 : 1);
    together_[index] = has_barrier || (node.place == Node::Place::after && together_[parent]);
    if (node.place != Node::Place::arm) nodes_[parent].followers.push_back(index);
}

}  // namespace lanewise::compiler::wgsl
