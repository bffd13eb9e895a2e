#include "compiler/cpu/meetings.hpp"

#include "compiler/analysis/reconvergence.hpp"
#include "compiler/cpu/memory_objects.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

namespace lanewise::compiler::cpu {

namespace {

/// Adds an empty meeting after the phis of `block`, which all members run.
void meet_after_phis(Team& team, Uniformity& uniformity, llvm::BasicBlock& block) {
    llvm::BasicBlock* rest = block.splitBasicBlock(block.getFirstNonPHIIt());
    meet_at(team, *block.getTerminator(), *block.getTerminator(), 0);
    uniformity.blocks.insert(rest);
}

/// Whether `loop` is scalar work on shared memory alone, which stays in the cache in whatever order it is read.
bool is_worth_turning_inside_out(const llvm::Loop& loop) {
    if (llvm::findOptionMDForLoop(&loop, "llvm.loop.unroll.full") != nullptr ||
        llvm::findOptionMDForLoop(&loop, "llvm.loop.unroll.enable") != nullptr) {
        return false;
    }
    bool uses_shared_memory = false;
    for (const llvm::BasicBlock* block : loop.blocks()) {
        for (const llvm::Instruction& instruction : *block) {
            if (instruction.getType()->isVectorTy() || instruction.isAtomic()) return false;
            if (!instruction.mayReadOrWriteMemory()) continue;
            if (!llvm::all_of(objects_accessed_by(instruction), is_shared_array)) return false;
            uses_shared_memory = true;
        }
    }
    return uses_shared_memory;
}

bool any_meeting(const Team& team, llvm::ArrayRef<llvm::BasicBlock*> blocks) {
    return llvm::any_of(blocks, [&](llvm::BasicBlock* block) { return team.meets_at(block); });
}

void meet_inside_loops(Team& team, Uniformity& uniformity) {
    constexpr std::uint32_t narrowest_vector = 4;
    const llvm::DominatorTree dominators(*team.function);
    const llvm::LoopInfo loops(dominators);
    std::vector<llvm::BasicBlock*> headers;
    for (const llvm::Loop* loop : loops.getLoopsInPreorder()) {
        if (any_meeting(team, loop->getBlocks())) continue;
        if (team.is_innermost && team.size >= narrowest_vector && loop->isInnermost() &&
            uniformity.is_run_by_all(*loop->getHeader()) && is_worth_turning_inside_out(*loop)) {
            headers.push_back(loop->getHeader());
        }
    }
    for (llvm::BasicBlock* header : headers) meet_after_phis(team, uniformity, *header);
}

/// The hints of a loop that holds a meeting would land on some other loop, or on none.
void drop_loop_hints(const Team& team) {
    const llvm::DominatorTree dominators(*team.function);
    const llvm::LoopInfo loops(dominators);
    for (const llvm::Loop* loop : loops.getLoopsInPreorder()) {
        if (any_meeting(team, loop->getBlocks())) loop->setLoopID(nullptr);
    }
}

void meet_at_uniform_branches(Team& team, const Uniformity& uniformity) {
    const Reconvergence reconvergence(*team.function);
    std::vector<llvm::Instruction*> branches;
    for (llvm::BasicBlock& block : *team.function) {
        llvm::Instruction* branch = block.getTerminator();
        if (branch->getNumSuccessors() < 2 || !uniformity.holds_for(*branch)) continue;
        // A condition from a loop that members leave at different times is kept for each, even if it never varies.
        const auto* condition = llvm::dyn_cast<llvm::Instruction>(branch->getOperand(0));
        if (condition != nullptr && !uniformity.holds_for(*condition)) continue;
        if (any_meeting(team, reconvergence.controlled_by(block))) branches.push_back(branch);
    }
    for (llvm::Instruction* branch : branches) meet_at(team, *branch, *branch, 0);
}

/// For a block that only one meeting leads to with no other between, that meeting.
using Origins = llvm::DenseMap<llvm::BasicBlock*, llvm::BasicBlock*>;

llvm::BasicBlock* only_meeting_before(const Team& team, llvm::BasicBlock* block, const Origins& origins) {
    llvm::BasicBlock* only = nullptr;
    llvm::SetVector<llvm::BasicBlock*> earlier(llvm::pred_begin(block), llvm::pred_end(block));
    for (std::size_t next = 0; next < earlier.size(); ++next) {
        llvm::BasicBlock* current = earlier[next];
        llvm::BasicBlock* origin = team.meets_at(current) ? current : origins.lookup(current);
        if (origin == nullptr) {
            earlier.insert(llvm::pred_begin(current), llvm::pred_end(current));
        } else if (only != nullptr && only != origin) {
            return nullptr;
        } else {
            only = origin;
        }
    }
    return only;
}

void meet_at_joins(Team& team, Uniformity& uniformity) {
    Origins origins;
    const llvm::ReversePostOrderTraversal<llvm::Function*> order(team.function);
    for (llvm::BasicBlock* block : order) {
        if (team.meets_at(block)) continue;
        if (llvm::BasicBlock* origin = only_meeting_before(team, block, origins)) {
            origins[block] = origin;
        } else if (uniformity.is_run_by_all(*block) && !llvm::isa<llvm::UnreachableInst>(block->getTerminator())) {
            meet_after_phis(team, uniformity, *block);
        }
    }
}

void separate_successors(llvm::BasicBlock& meeting) {
    for (llvm::BasicBlock* successor :
         llvm::SetVector<llvm::BasicBlock*>(llvm::succ_begin(&meeting), llvm::succ_end(&meeting))) {
        auto* resume = llvm::BasicBlock::Create(meeting.getContext(), "resume", meeting.getParent(), successor);
        llvm::BranchInst::Create(successor, resume);
        meeting.getTerminator()->replaceSuccessorWith(successor, resume);
        for (llvm::PHINode& phi : successor->phis()) {
            phi.addIncoming(phi.getIncomingValueForBlock(&meeting), resume);
            phi.removeIncomingValueIf([&](unsigned index) { return phi.getIncomingBlock(index) == &meeting; });
        }
    }
}

}  // namespace

void meet_at_both_ends(Team& team) {
    team.meetings[&team.function->getEntryBlock()] = 0;
    const auto last = llvm::find_if(*team.function, [](const llvm::BasicBlock& block) {
        return llvm::isa<llvm::ReturnInst>(block.getTerminator());
    });
    if (last != team.function->end()) meet_at(team, *last->getTerminator(), *last->getTerminator(), 0);
}

void add_optional_meetings(Team& team, Uniformity& uniformity) {
    meet_inside_loops(team, uniformity);
    drop_loop_hints(team);
    meet_at_uniform_branches(team, uniformity);
    meet_at_joins(team, uniformity);
    for (const auto& [meeting, site] : team.meetings) separate_successors(*meeting);
}

}  // namespace lanewise::compiler::cpu
