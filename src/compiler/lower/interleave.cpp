#include "compiler/lower/interleave.hpp"

#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace lanewise::compiler {

namespace {

bool is_write(const llvm::Instruction& instruction) {
    return llvm::isa<llvm::StoreInst, llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst, llvm::MemIntrinsic>(instruction);
}

/// The last instruction that every path through `function` meets before it writes anything.
llvm::Instruction* end_of_loads(llvm::Function& function) {
    const llvm::DominatorTree dominators(function);
    const llvm::PostDominatorTree post_dominators(function);
    llvm::Instruction* end = nullptr;
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
        if (!is_write(instruction) && !llvm::isa<llvm::ReturnInst>(instruction)) continue;
        end = end == nullptr ? &instruction : dominators.findNearestCommonDominator(end, &instruction);
    }
    if (end == nullptr) return function.getEntryBlock().getTerminator();
    while (!post_dominators.dominates(end->getParent(), &function.getEntryBlock())) {
        end = dominators[end->getParent()]->getIDom()->getBlock()->getTerminator();
    }
    return end;
}

/// Splits the block there, and returns the branch that now joins its halves.
llvm::Instruction* cut_before(llvm::Instruction* instruction) {
    llvm::BasicBlock* first_half = instruction->getParent();
    llvm::SplitBlock(first_half, instruction);
    return first_half->getTerminator();
}

}  // namespace

void inline_interleaved(llvm::ArrayRef<llvm::CallInst*> calls) {
    llvm::Function& callee = *calls.front()->getCalledFunction();
    llvm::IRBuilder<> builder(end_of_loads(callee));
    auto* marker = llvm::Function::Create(llvm::FunctionType::get(builder.getVoidTy(), false),
                                          llvm::GlobalValue::ExternalLinkage, "end_of_loads", callee.getParent());
    llvm::Instruction* original = builder.CreateCall(marker);

    // Call `n` runs from `starts[n]` through `middles[n]` to `starts[n + 1]`. Each of those is a plain branch.
    std::vector<llvm::Instruction*> starts;
    std::vector<llvm::Instruction*> middles;
    for (llvm::CallInst* call : calls) starts.push_back(cut_before(call));
    starts.push_back(cut_before(calls.back()->getNextNode()));
    for (llvm::CallInst* call : calls) {
        llvm::InlineFunctionInfo information;
        llvm::InlineFunction(*call, information);
        const auto copy = llvm::find_if(marker->users(), [&](const llvm::User* user) { return user != original; });
        if (copy == marker->user_end()) continue;
        auto* middle = llvm::cast<llvm::Instruction>(*copy);
        middles.push_back(cut_before(middle));
        middle->eraseFromParent();
    }
    original->eraseFromParent();
    marker->eraseFromParent();
    if (middles.size() != calls.size()) return;

    const auto target_of = [](const llvm::Instruction* branch) { return branch->getSuccessor(0); };
    const auto loads = llvm::to_vector(llvm::map_range(starts, target_of));
    const auto rests = llvm::to_vector(llvm::map_range(middles, target_of));
    for (std::size_t n = 0; n < calls.size(); ++n) {
        const bool is_last = n + 1 == calls.size();
        middles[n]->setSuccessor(0, is_last ? rests.front() : loads[n + 1]);
        if (!is_last) starts[n + 1]->setSuccessor(0, rests[n + 1]);
    }
}

}  // namespace lanewise::compiler
