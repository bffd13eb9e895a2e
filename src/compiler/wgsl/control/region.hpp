#pragma once
// One pass through a loop's body, or through the whole function, as a graph without cycles, and how its nodes nest.

#include <llvm/ADT/DenseMap.h>
#include <llvm/Analysis/LoopInfo.h>

#include <optional>
#include <vector>

namespace lanewise::compiler::wgsl {

/// A block, or a whole inner loop. Its code is nested in that of `parent`, a node that dominates it.
struct Node {
    enum class Place : std::uint8_t {
        arm,      ///< In the arm of the parent's branch that leads to it.
        after,    ///< After the parent's branch, since every path from there comes here.
        guarded,  ///< After the parent's branch, under a flag that the paths which come here have set.
    };

    const llvm::BasicBlock* block;  ///< An inner loop's header.
    const llvm::Loop* inner = nullptr;
    std::size_t join = 0;  ///< Its immediate post-dominator, among the paths that do not break out of the region.
    std::size_t parent = 0;
    Place place = Place::after;
    unsigned depth = 0;                  ///< How many statements enclose its code.
    std::vector<std::size_t> followers;  ///< Its children that are in no arm, in order.
};

class Region {
public:
    /// `blocks` are those of `loop` itself and the headers of its children, in reverse post-order.
    ///
    /// A region with `barriers` keeps its threads together: nothing breaks out of it, and a node that holds one of
    /// those blocks is nested only in conditions that say whether a thread reaches a barrier.
    Region(const llvm::Loop* loop, llvm::ArrayRef<const llvm::BasicBlock*> blocks, const llvm::LoopInfo& loops,
           unsigned depth, llvm::ArrayRef<const llvm::BasicBlock*> barriers);

    /// Edges run from lower numbers to higher. The number after the last node's is the region's end.
    [[nodiscard]] const std::vector<Node>& nodes() const { return nodes_; }
    [[nodiscard]] bool keeps_together() const { return keeps_together_; }
    [[nodiscard]] bool is_left_for(const llvm::BasicBlock* target) const {
        return loop_ != nullptr && !loop_->contains(target);
    }
    /// Where an edge to `target` leads. Nothing if it breaks out.
    [[nodiscard]] std::optional<std::size_t> node_for(const llvm::BasicBlock* target) const;

private:
    [[nodiscard]] std::vector<std::size_t> successors_of(const Node& node) const;
    [[nodiscard]] bool post_dominates(std::size_t later, std::size_t earlier) const;
    void place(std::size_t index, llvm::ArrayRef<std::size_t> predecessors, bool has_barrier);

    const llvm::Loop* loop_;
    bool keeps_together_ = false;
    std::vector<Node> nodes_;
    std::vector<bool> together_;  ///< Whether a node is run by all of a group's threads or by none.
    llvm::DenseMap<const llvm::BasicBlock*, std::size_t> numbers_;
};

}  // namespace lanewise::compiler::wgsl
