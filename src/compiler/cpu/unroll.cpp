#include "compiler/cpu/unroll.hpp"

#include "compiler/placeholder.hpp"
#include "compiler/simplify/simplifier.hpp"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Scalar/LoopUnrollPass.h>

namespace lanewise::compiler::cpu {

namespace {

/// How many loops round the most deeply nested collective in `loop`, itself included; 0 if it holds none.
unsigned depth_of_collectives(const llvm::Loop& loop, const llvm::LoopInfo& loops) {
    unsigned deepest = 0;
    for (const llvm::BasicBlock* block : loop.blocks()) {
        if (llvm::none_of(*block, is_collective)) continue;
        deepest = std::max(deepest, loops.getLoopDepth(block) - loop.getLoopDepth() + 1);
    }
    return deepest;
}

void keep_outer_loops_rolled(llvm::Function& entry) {
    // A subgroup's reduction is two loops deep: over its steps, and over the words of its value.
    constexpr std::ptrdiff_t few_collectives = 8;
    const unsigned deepest = llvm::count_if(llvm::instructions(entry), is_collective) <= few_collectives ? 2 : 1;
    const llvm::DominatorTree dominators(entry);
    const llvm::LoopInfo loops(dominators);
    for (const llvm::Loop* loop : loops.getLoopsInPreorder()) {
        if (depth_of_collectives(*loop, loops) > deepest) loop->setLoopID(nullptr);
    }
}

void unroll_as_asked(llvm::Function& entry) {
    llvm::LoopAnalysisManager loops;
    llvm::FunctionAnalysisManager functions;
    llvm::CGSCCAnalysisManager components;
    llvm::ModuleAnalysisManager modules;
    llvm::PassBuilder builder;
    builder.registerModuleAnalyses(modules);
    builder.registerFunctionAnalyses(functions);
    builder.registerLoopAnalyses(loops);
    builder.crossRegisterProxies(loops, functions, components, modules);
    llvm::createFunctionToLoopPassAdaptor(llvm::LoopFullUnrollPass(2, true)).run(entry, functions);
}

}  // namespace

void unroll_before_splitting(llvm::Function& entry, std::uint32_t group_size) {
    const llvm::ConstantRange ids(llvm::APInt(32, 0), llvm::APInt(32, group_size));
    for (llvm::CallInst* id : calls_to(entry, Placeholder::local_id)) id->addRangeRetAttr(ids);
    keep_outer_loops_rolled(entry);
    unroll_as_asked(entry);
    Simplifier().simplify(entry);
}

}  // namespace lanewise::compiler::cpu
