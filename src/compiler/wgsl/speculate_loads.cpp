#include "compiler/wgsl/speculate_loads.hpp"

#include "compiler/wgsl/word_calls.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/ProfDataUtils.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace lanewise::compiler::wgsl {

namespace {

/// The arm that a check's branch takes when it holds. A kernel's own branches have no weights.
llvm::BasicBlock* likely_arm(const llvm::BranchInst& branch) {
    constexpr std::uint64_t least_odds = 1000;
    std::uint64_t taken = 0;
    std::uint64_t not_taken = 0;
    if (!branch.isConditional() || !llvm::extractBranchWeights(branch, taken, not_taken)) return nullptr;
    if (taken >= least_odds * not_taken) return branch.getSuccessor(0);
    return not_taken >= least_odds * taken ? branch.getSuccessor(1) : nullptr;
}

bool only_loads(const llvm::BasicBlock& arm, const std::vector<Root>& roots) {
    const auto is_load = [&](const llvm::Instruction& instruction) {
        const std::optional<WordCall> call = word_call_of(instruction);
        return call && (call->operation == WordOperation::load || call->operation == WordOperation::load4) &&
               roots[call->root].kind == RootKind::view;
    };
    return llvm::any_of(arm, is_load) && llvm::all_of(llvm::drop_end(arm), [&](const llvm::Instruction& instruction) {
               return is_load(instruction) || llvm::isSafeToSpeculativelyExecute(&instruction);
           });
}

void speculate(llvm::BranchInst& branch, const std::vector<Root>& roots) {
    llvm::BasicBlock* head = branch.getParent();
    llvm::BasicBlock* arm = likely_arm(branch);
    if (arm == nullptr || arm->getSinglePredecessor() != head || !only_loads(*arm, roots)) return;
    const bool arm_is_first = arm == branch.getSuccessor(0);
    llvm::BasicBlock* tail = branch.getSuccessor(arm_is_first ? 1 : 0);
    if (arm->getSingleSuccessor() != tail || !tail->hasNPredecessors(2)) return;
    const auto is_carried = [](llvm::PHINode& phi) { return llvm::any_of(phi.users(), llvm::IsaPred<llvm::PHINode>); };
    if (llvm::any_of(tail->phis(), is_carried)) return;

    head->splice(branch.getIterator(), arm, arm->begin(), arm->getTerminator()->getIterator());
    llvm::IRBuilder<> builder(&branch);
    for (llvm::PHINode& phi : llvm::make_early_inc_range(tail->phis())) {
        llvm::Value* loaded = phi.getIncomingValueForBlock(arm);
        llvm::Value* skipped = phi.getIncomingValueForBlock(head);
        phi.replaceAllUsesWith(builder.CreateSelect(branch.getCondition(), arm_is_first ? loaded : skipped,
                                                    arm_is_first ? skipped : loaded));
        phi.eraseFromParent();
    }
    builder.CreateBr(tail);
    branch.eraseFromParent();
    llvm::DeleteDeadBlock(arm);
    llvm::MergeBlockIntoPredecessor(tail);
}

}  // namespace

void speculate_checked_loads(llvm::Function& entry, const std::vector<Root>& roots) {
    std::vector<llvm::BranchInst*> branches;
    for (llvm::BasicBlock& block : entry) {
        auto* branch = llvm::dyn_cast<llvm::BranchInst>(block.getTerminator());
        if (branch != nullptr && branch->isConditional()) branches.push_back(branch);
    }
    for (llvm::BranchInst* branch : branches) speculate(*branch, roots);
}

}  // namespace lanewise::compiler::wgsl
