#include "compiler/simplify/virtual_thunks.hpp"

#include "compiler/analysis/points_to.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace lanewise::compiler {

namespace {

struct Thunk {
    llvm::Function* function;
    std::uint64_t slot;  ///< In bytes from the table's start.
};

std::vector<Thunk> find_thunks(llvm::Module& module) {
    std::vector<Thunk> thunks;
    for (llvm::Function& function : module) {
        if (function.isDeclaration() || !function.getName().starts_with("??_9")) continue;
        const llvm::CallInst* jump = function.getEntryBlock().getTerminatingMustTailCall();
        const auto* member = jump != nullptr ? llvm::dyn_cast<llvm::LoadInst>(jump->getCalledOperand()) : nullptr;
        if (member == nullptr) continue;
        llvm::APInt slot(64, 0);
        member->getPointerOperand()->stripAndAccumulateConstantOffsets(module.getDataLayout(), slot, true);
        thunks.push_back({&function, slot.getZExtValue()});
    }
    return thunks;
}

void bypass(llvm::CallInst& call, const Thunk& thunk) {
    llvm::BasicBlock* before = call.getParent();
    llvm::Value* callee = call.getCalledOperand();
    llvm::IRBuilder<> builder(&call);
    llvm::Instruction* lookup =
        llvm::SplitBlockAndInsertIfThen(builder.CreateICmpEQ(callee, thunk.function), call.getIterator(), false);
    builder.SetInsertPoint(lookup);
    llvm::Value* table = builder.CreateLoad(builder.getPtrTy(), call.getArgOperand(0));
    llvm::Value* member =
        builder.CreateLoad(builder.getPtrTy(), builder.CreateInBoundsPtrAdd(table, builder.getInt64(thunk.slot)));
    builder.SetInsertPoint(&call);
    llvm::PHINode* chosen = builder.CreatePHI(builder.getPtrTy(), 2);
    chosen->addIncoming(callee, before);
    chosen->addIncoming(member, lookup->getParent());
    call.setCalledOperand(chosen);
}

}  // namespace

void bypass_virtual_thunks(llvm::Function& entry) {
    const std::vector<Thunk> thunks = find_thunks(*entry.getParent());
    if (thunks.empty()) return;
    const PointsTo points_to(entry);
    std::vector<std::pair<llvm::CallInst*, Thunk>> reached;
    for (llvm::Function& function : *entry.getParent()) {
        for (llvm::Instruction& instruction : llvm::instructions(function)) {
            auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
            if (call == nullptr || call->isInlineAsm() || call->getCalledFunction() != nullptr) continue;
            if (call->isMustTailCall() || call->arg_empty() || !call->getArgOperand(0)->getType()->isPointerTy())
                continue;
            const Pointees callees = points_to.of(*call->getCalledOperand());
            for (const Thunk& thunk : thunks) {
                if (callees.objects.contains(thunk.function)) reached.emplace_back(call, thunk);
            }
        }
    }
    for (const auto& [call, thunk] : reached) bypass(*call, thunk);
}

}  // namespace lanewise::compiler
