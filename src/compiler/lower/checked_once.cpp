#include "compiler/lower/checked_once.hpp"

#include "compiler/placeholder.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

namespace lanewise::compiler {

namespace {

using Conditions = llvm::SetVector<llvm::Value*>;

/// Adds `condition` and all that it is a conjunction of.
void add_terms(llvm::Value* condition, Conditions& terms) {
    using namespace llvm::PatternMatch;
    if (llvm::isa<llvm::Constant>(condition) || !terms.insert(condition)) return;
    llvm::Value* left = nullptr;
    llvm::Value* right = nullptr;
    if (!match(condition, m_LogicalAnd(m_Value(left), m_Value(right)))) return;
    add_terms(left, terms);
    add_terms(right, terms);
}

bool is_run_together(const llvm::Instruction& instruction) {
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    return call != nullptr && call->isConvergent() && (call->isInlineAsm() || placeholder_of(*call));
}

/// What the loop's checks take from requirements that were settled before it. None if it may not be copied.
Conditions settled_before(const llvm::Loop& loop, const Conditions& required) {
    Conditions terms;
    for (llvm::BasicBlock* block : loop.blocks()) {
        for (llvm::Instruction& instruction : *block) {
            if (is_run_together(instruction)) return {};
            const std::optional<Placeholder> placeholder = placeholder_of(instruction);
            if (placeholder == Placeholder::checked) add_terms(instruction.getOperand(1), terms);
        }
    }
    terms.remove_if([&](llvm::Value* term) { return !required.contains(term) || !loop.isLoopInvariant(term); });
    return terms;
}

/// The loop itself becomes the copy in which `conditions` hold.
void version(llvm::Loop& loop, const Conditions& conditions, llvm::LoopInfo& loops, llvm::DominatorTree& dominators) {
    llvm::formLCSSARecursively(loop, dominators, &loops, nullptr);
    llvm::BasicBlock* choice = loop.getLoopPreheader();
    llvm::BasicBlock* start = llvm::SplitBlock(choice, choice->getTerminator(), &dominators, &loops);
    llvm::ValueToValueMapTy copies;
    llvm::SmallVector<llvm::BasicBlock*> blocks;
    llvm::Loop* guarded =
        llvm::cloneLoopWithPreheader(start, choice, &loop, copies, ".guarded", &loops, &dominators, blocks);
    llvm::remapInstructionsInBlocks(blocks, copies);

    llvm::SmallVector<llvm::BasicBlock*> exits;
    loop.getUniqueExitBlocks(exits);
    for (llvm::BasicBlock* exit : exits) {
        for (llvm::PHINode& phi : exit->phis()) {
            for (unsigned edge = 0, edges = phi.getNumIncomingValues(); edge < edges; ++edge) {
                llvm::Value* copy = copies.lookup(phi.getIncomingValue(edge));
                phi.addIncoming(copy != nullptr ? copy : phi.getIncomingValue(edge),
                                llvm::cast<llvm::BasicBlock>(copies[phi.getIncomingBlock(edge)]));
            }
        }
    }

    llvm::Instruction* jump = choice->getTerminator();
    llvm::IRBuilder<> builder(jump);
    llvm::Value* all = builder.getTrue();
    for (llvm::Value* condition : conditions) {
        all = builder.CreateLogicalAnd(all, condition);
        condition->replaceUsesWithIf(builder.getTrue(), [&](const llvm::Use& use) {
            return loop.contains(llvm::cast<llvm::Instruction>(use.getUser()));
        });
    }
    builder.CreateCondBr(builder.CreateFreeze(all), start, guarded->getLoopPreheader());
    jump->eraseFromParent();
    dominators.recalculate(*choice->getParent());
}

}  // namespace

void version_loops_checked_once(llvm::Function& entry) {
    Conditions required;
    for (llvm::CallInst* call : calls_to(entry, Placeholder::require)) add_terms(call->getArgOperand(0), required);
    if (required.empty()) return;
    llvm::DominatorTree dominators(entry);
    llvm::LoopInfo loops(dominators);
    // Outer loops come first. The copies for a failed check are not in this list, and get no copies of their own.
    for (llvm::Loop* loop : loops.getLoopsInPreorder()) {
        if (settled_before(*loop, required).empty()) continue;
        llvm::simplifyLoop(loop, &dominators, &loops, nullptr, nullptr, nullptr, false);
        const Conditions conditions = settled_before(*loop, required);
        if (conditions.empty() || !loop->isLoopSimplifyForm()) continue;
        version(*loop, conditions, loops, dominators);
    }
}

}  // namespace lanewise::compiler
