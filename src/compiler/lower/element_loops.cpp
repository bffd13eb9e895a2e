#include "compiler/lower/element_loops.hpp"

#include "compiler/lower/vec_alignment.hpp"
#include "compiler/placeholder.hpp"
#include "compiler/simplify/simplifier.hpp"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/UnrollLoop.h>

namespace lanewise::compiler {

namespace {

/// The bytes of the widest access, and one more test to leave the loop.
constexpr unsigned most_passes = 17;
constexpr std::size_t most_unrolled_instructions = 1024;

/// Nothing has been hoisted yet, so an unchanging value may still be computed inside the loop.
bool is_same_in_each_pass(const llvm::Value* value, const llvm::Loop& loop, unsigned depth = 6) {
    if (loop.isLoopInvariant(value)) return true;
    const auto* step = llvm::cast<llvm::Instruction>(value);
    if (depth == 0 || llvm::isa<llvm::PHINode>(step)) return false;
    if (step->mayReadFromMemory() && placeholder_of(*step) != Placeholder::checked) return false;
    return llvm::all_of(step->operand_values(),
                        [&](const llvm::Value* operand) { return is_same_in_each_pass(operand, loop, depth - 1); });
}

/// Where `address` starts from: a pointer that the loop steps, or the base of an offset.
const llvm::Value* origin_of(const llvm::Value* address, const llvm::Loop& loop) {
    if (const auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(address)) return step->getPointerOperand();
    const auto* phi = llvm::dyn_cast<llvm::PHINode>(address);
    const llvm::BasicBlock* before = loop.getLoopPredecessor();
    const bool is_stepped = phi != nullptr && phi->getParent() == loop.getHeader() && before != nullptr;
    return is_stepped ? phi->getIncomingValueForBlock(before) : nullptr;
}

bool steps_through_element(const llvm::Instruction& access, const llvm::Loop& loop) {
    const llvm::Value* address = llvm::getLoadStorePointerOperand(&access);
    if (address == nullptr || is_same_in_each_pass(address, loop)) return false;
    for (; address != nullptr; address = origin_of(address, loop)) {
        if (placeholder_of(*address) == Placeholder::checked || indexes_vecs(*address)) {
            return is_same_in_each_pass(address, loop);
        }
    }
    return false;
}

/// The loop's size in instructions, or 0 for a loop to leave alone.
std::size_t size_if_wanted(const llvm::Loop& loop) {
    if (!loop.isInnermost() || (llvm::hasUnrollTransformation(&loop) & llvm::TM_Disable) != 0) return 0;
    std::size_t size = 0;
    bool wanted = false;
    for (const llvm::BasicBlock* block : loop.blocks()) {
        if (llvm::any_of(*block, is_collective)) return 0;
        wanted =
            wanted || llvm::any_of(*block, [&](const auto& access) { return steps_through_element(access, loop); });
        size += block->size();
    }
    return wanted ? size : 0;
}

}  // namespace

void unroll_element_loops(llvm::Function& entry) {
    llvm::DominatorTree dominators(entry);
    llvm::LoopInfo loops(dominators);
    llvm::SmallVector<llvm::Loop*, 4> candidates = loops.getLoopsInPreorder();
    llvm::erase_if(candidates, [](const llvm::Loop* loop) { return size_if_wanted(*loop) == 0; });
    if (candidates.empty()) return;

    const llvm::TargetLibraryInfoImpl library_functions(entry.getParent()->getTargetTriple());
    llvm::TargetLibraryInfo library(library_functions);
    llvm::AssumptionCache assumptions(entry);
    llvm::ScalarEvolution evolution(entry, library, assumptions, dominators, loops);
    const llvm::TargetTransformInfo costs(entry.getDataLayout());
    llvm::OptimizationRemarkEmitter remarks(&entry, nullptr);
    for (llvm::Loop* loop : candidates) {
        llvm::simplifyLoop(loop, &dominators, &loops, &evolution, &assumptions, nullptr, false);
        const unsigned passes = evolution.getSmallConstantTripCount(loop);
        if (passes == 0 || passes > most_passes || passes * size_if_wanted(*loop) > most_unrolled_instructions)
            continue;
        llvm::formLCSSARecursively(*loop->getOutermostLoop(), dominators, &loops, &evolution);
        llvm::UnrollLoop(loop, {.Count = passes}, &loops, &evolution, &dominators, &assumptions, &costs, &remarks,
                         true);
    }
    evolution.forgetAllLoops();
    Simplifier().simplify(entry);
}

}  // namespace lanewise::compiler
