#include "compiler/wgsl/memory/counters.hpp"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

namespace lanewise::compiler::wgsl {

namespace {

std::vector<llvm::Instruction*> find_narrow(llvm::Function& entry) {
    const llvm::TargetLibraryInfoImpl known_functions(entry.getParent()->getTargetTriple());
    llvm::TargetLibraryInfo library(known_functions);
    llvm::AssumptionCache assumptions(entry);
    llvm::DominatorTree dominators(entry);
    llvm::LoopInfo loops(dominators);
    llvm::ScalarEvolution evolution(entry, library, assumptions, dominators, loops);
    const auto fits = [&](llvm::Value* value) {
        return value->getType()->isIntegerTy(64) && evolution.getUnsignedRangeMax(evolution.getSCEV(value)).isIntN(32);
    };
    std::vector<llvm::Instruction*> found;
    for (llvm::Instruction& instruction : llvm::instructions(entry)) {
        if ((llvm::isa<llvm::PHINode>(instruction) && fits(&instruction)) ||
            (llvm::isa<llvm::ICmpInst>(instruction) && llvm::all_of(instruction.operands(), fits))) {
            found.push_back(&instruction);
        }
    }
    return found;
}

llvm::Value* narrow_phi(llvm::PHINode& wide) {
    llvm::IRBuilder<> builder(&wide);
    llvm::PHINode* low = builder.CreatePHI(builder.getInt32Ty(), wide.getNumIncomingValues());
    for (llvm::BasicBlock* from : wide.blocks()) {
        builder.SetInsertPoint(from->getTerminator());
        // Two edges from one block must bring the very same value.
        const int earlier = low->getBasicBlockIndex(from);
        low->addIncoming(earlier >= 0 ? low->getIncomingValue(earlier)
                                      : builder.CreateTrunc(wide.getIncomingValueForBlock(from), low->getType()),
                         from);
    }
    builder.SetInsertPoint(wide.getParent()->getFirstInsertionPt());
    return builder.CreateZExt(low, wide.getType());
}

llvm::Value* narrow_comparison(llvm::ICmpInst& wide) {
    llvm::IRBuilder<> builder(&wide);
    llvm::Value* left = builder.CreateTrunc(wide.getOperand(0), builder.getInt32Ty());
    return builder.CreateICmp(wide.getUnsignedPredicate(), left,
                              builder.CreateTrunc(wide.getOperand(1), left->getType()));
}

}  // namespace

void narrow_counters(llvm::Function& entry) {
    for (llvm::Instruction* wide : find_narrow(entry)) {
        auto* phi = llvm::dyn_cast<llvm::PHINode>(wide);
        wide->replaceAllUsesWith(phi != nullptr ? narrow_phi(*phi)
                                                : narrow_comparison(llvm::cast<llvm::ICmpInst>(*wide)));
        wide->eraseFromParent();
    }
}

}  // namespace lanewise::compiler::wgsl
