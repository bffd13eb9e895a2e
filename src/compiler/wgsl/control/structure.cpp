#include "compiler/wgsl/control/structure.hpp"

#include "compiler/lower/reducible.hpp"
#include "compiler/wgsl/control/region.hpp"
#include "compiler/wgsl/passes.hpp"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

namespace lanewise::compiler::wgsl {

namespace {

using Kind = Statement::Kind;

bool ends_by_leaving(const Statements& statements) {
    return !statements.empty() && statements.back().kind == Kind::leave;
}

/// Prefers `if condition { ...; break; }` with the other arm after it, and a first arm that is not empty.
void add_branch(const llvm::Value* condition, Statements taken, Statements otherwise, Statements& out) {
    const bool negated = taken.empty() || ends_by_leaving(otherwise);
    if (negated) std::swap(taken, otherwise);
    if (taken.empty()) return;
    const bool leaves = ends_by_leaving(taken);
    out.push_back({.kind = Kind::branch, .condition = condition, .negated = negated, .body = std::move(taken)});
    if (leaves) {
        std::ranges::move(otherwise, std::back_inserter(out));
    } else {
        out.back().otherwise = std::move(otherwise);
    }
}

void add_assignments(std::vector<Assignment> assignments, Statements& out) {
    if (!assignments.empty()) out.push_back({.kind = Kind::assign, .assignments = std::move(assignments)});
}

class Nester {
public:
    Nester(llvm::Function& function, llvm::ArrayRef<const llvm::BasicBlock*> barriers)
        : loops_(llvm::DominatorTree(function)),
          barriers_(barriers),
          yes_(llvm::ConstantInt::getTrue(function.getContext())),
          no_(llvm::ConstantInt::getFalse(function.getContext())) {
        for (const llvm::BasicBlock* block : llvm::ReversePostOrderTraversal<llvm::Function*>(&function)) {
            const llvm::Loop* loop = loops_.getLoopFor(block);
            blocks_[loop].push_back(block);
            if (loops_.isLoopHeader(block)) blocks_[loop->getParentLoop()].push_back(block);
        }
    }

    Structure nest() && {
        Level top(Region(nullptr, blocks_[nullptr], loops_, 0, barriers_), nullptr, 0);
        add_node(top, 0, result_.statements);
        return std::move(result_);
    }

private:
    /// A region while its statements are being made.
    struct Level {
        Level(Region own, Level* enclosing, std::size_t number)
            : region(std::move(own)), outer(enclosing), node_in_outer(number), guards(region.nodes().size()) {}

        Region region;
        Level* outer;
        std::size_t node_in_outer;
        std::vector<const llvm::Value*> guards;  ///< The flag of each guarded node.
        const llvm::Value* done = nullptr;       ///< Ends a loop that keeps its threads together.
        const llvm::Value* escape = nullptr;     ///< Says, after this loop, to break out of the outer one too.
    };

    const llvm::Value* add_flag(llvm::StringRef name) { return &result_.flags.emplace_back(yes_->getType(), name); }

    void add_node(Level& level, std::size_t index, Statements& out) {
        const Node& node = level.region.nodes()[index];
        if (node.inner == nullptr) out.push_back({.kind = Kind::code, .block = node.block});
        std::vector<Assignment> resets;
        for (const std::size_t follower : node.followers) {
            if (level.region.nodes()[follower].place != Node::Place::guarded) continue;
            level.guards[follower] = add_flag("reached");
            resets.push_back({level.guards[follower], no_});
        }
        add_assignments(std::move(resets), out);

        if (node.inner != nullptr) {
            add_loop(level, index, out);
        } else if (const auto* branch = llvm::dyn_cast<llvm::BranchInst>(node.block->getTerminator())) {
            add_jump(level, index, *branch, out);
        }

        for (const std::size_t follower : node.followers) {
            const llvm::Value* guard = level.guards[follower];
            Statements guarded;
            add_node(level, follower, guard == nullptr ? out : guarded);
            add_branch(guard, std::move(guarded), {}, out);
        }
    }

    void add_jump(Level& level, std::size_t index, const llvm::BranchInst& branch, Statements& out) {
        if (branch.isUnconditional() || branch.getSuccessor(0) == branch.getSuccessor(1)) {
            return add_edge(level, index, branch.getSuccessor(0), out);
        }
        Statements taken;
        Statements otherwise;
        add_edge(level, index, branch.getSuccessor(0), taken);
        add_edge(level, index, branch.getSuccessor(1), otherwise);
        add_branch(branch.getCondition(), std::move(taken), std::move(otherwise), out);
    }

    void add_loop(Level& outer, std::size_t index, Statements& out) {
        const Node& node = outer.region.nodes()[index];
        Level level(Region(node.inner, blocks_[node.inner], loops_, node.depth + 1, barriers_), &outer, index);
        Statement loop{.kind = Kind::loop};
        if (level.region.keeps_together()) {
            level.done = add_flag("done");
            add_assignments({{level.done, no_}}, loop.body);
        }
        add_node(level, 0, loop.body);
        // WGSL refuses a loop that has no way out.
        if (level.done != nullptr || node.inner->hasNoExitBlocks()) {
            add_branch(level.done != nullptr ? level.done : no_, {{.kind = Kind::leave}}, {}, loop.body);
        }
        if (level.escape != nullptr) add_assignments({{level.escape, no_}}, out);
        out.push_back(std::move(loop));
        if (level.escape != nullptr) add_branch(level.escape, {{.kind = Kind::leave}}, {}, out);
    }

    /// No block runs between an edge and its target, however far off that is, so its phis are assigned here.
    void add_edge(Level& level, std::size_t index, const llvm::BasicBlock* target, Statements& out) {
        std::vector<Assignment> assignments;
        for (const llvm::PHINode& phi : target->phis()) {
            const llvm::Value* value = phi.getIncomingValueForBlock(level.region.nodes()[index].block);
            if (value != &phi) assignments.push_back({&phi, value});
        }
        for (const llvm::Value* flag : flags_on_the_way(level, index, target)) assignments.push_back({flag, yes_});
        add_assignments(std::move(assignments), out);

        const std::optional<std::size_t> next = level.region.node_for(target);
        if (!next) {
            out.push_back({.kind = Kind::leave});
        } else if (*next < level.guards.size() && level.region.nodes()[*next].place == Node::Place::arm) {
            add_node(level, *next, out);
        }
    }

    /// The flags of the nodes that the edge makes certain, and of the loops that it ends.
    std::vector<const llvm::Value*> flags_on_the_way(Level& from, std::size_t index, const llvm::BasicBlock* target) {
        std::vector<const llvm::Value*> flags;
        Level* inner = nullptr;
        for (Level* level = &from;; inner = std::exchange(level, level->outer)) {
            const std::vector<Node>& nodes = level->region.nodes();
            const std::optional<std::size_t> first = level->region.node_for(target);
            for (std::size_t next = first.value_or(nodes.size()); next < nodes[index].join; next = nodes[next].join) {
                if (level->guards[next] != nullptr) flags.push_back(level->guards[next]);
            }
            if (!level->region.is_left_for(target)) return flags;
            if (level->done != nullptr) {
                flags.push_back(level->done);
            } else if (inner != nullptr) {
                if (inner->escape == nullptr) inner->escape = add_flag("escape");
                flags.push_back(inner->escape);
            }
            index = level->node_in_outer;
        }
    }

    llvm::LoopInfo loops_;
    llvm::ArrayRef<const llvm::BasicBlock*> barriers_;
    const llvm::Constant* yes_;
    const llvm::Constant* no_;
    llvm::DenseMap<const llvm::Loop*, std::vector<const llvm::BasicBlock*>> blocks_;
    Structure result_;
};

}  // namespace

void normalise_control_flow(llvm::Function& function) {
    // A `break` inside a WGSL switch would leave the switch, and not the loop.
    run_passes(function, "lower-switch");
    llvm::EliminateUnreachableBlocks(function);
    make_reducible(function);
    run_passes(function, "loop-simplify");
    for (llvm::BasicBlock& block : function) {
        if (block.getSinglePredecessor() != nullptr) llvm::FoldSingleEntryPHINodes(&block);
    }
}

Structure nest_blocks(llvm::Function& function, llvm::ArrayRef<const llvm::BasicBlock*> barriers) {
    return Nester(function, barriers).nest();
}

}  // namespace lanewise::compiler::wgsl
