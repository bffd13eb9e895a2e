#include "compiler/lower/reducible.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/FixIrreducible.h>
#include <llvm/Transforms/Utils/LowerSwitch.h>

namespace lanewise::compiler {

namespace {

bool is_irreducible(llvm::Function& function) {
    const llvm::LoopInfo loops{llvm::DominatorTree(function)};
    llvm::ReversePostOrderTraversal<const llvm::Function*> order(&function);
    return llvm::containsIrreducibleCFG<const llvm::BasicBlock*>(order, loops);
}

}  // namespace

void make_reducible(llvm::Function& function) {
    if (!is_irreducible(function)) return;
    llvm::FunctionAnalysisManager analyses;
    llvm::PassBuilder builder;
    builder.registerFunctionAnalyses(analyses);
    llvm::LowerSwitchPass().run(function, analyses);
    analyses.clear();
    llvm::EliminateUnreachableBlocks(function);
    // LLVM's pass mistakes a branch of which both edges enter the same cycle.
    llvm::SplitAllCriticalEdges(function);
    llvm::FixIrreduciblePass().run(function, analyses);
}

}  // namespace lanewise::compiler
