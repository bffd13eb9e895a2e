#include "compiler/lower/short_loops.hpp"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

namespace lanewise::compiler {

namespace {

/// In instructions after unrolling. The first is near what nvcc does unasked.
constexpr std::uint64_t most_for_any_loop = 1024;
constexpr std::uint64_t most_to_free_an_array = 4096;
/// A larger array would not fit in a thread's 255 registers anyway.
constexpr std::uint64_t most_array_bytes = 768;

bool steps_through_own_array(llvm::Instruction& access, const llvm::Loop& loop, llvm::ScalarEvolution& evolution) {
    llvm::Value* address = llvm::getLoadStorePointerOperand(&access);
    if (address == nullptr) return false;
    const llvm::SCEV* position = evolution.getSCEV(address);
    const auto* base = llvm::dyn_cast<llvm::SCEVUnknown>(evolution.getPointerBase(position));
    const auto* array = base != nullptr ? llvm::dyn_cast<llvm::AllocaInst>(base->getValue()) : nullptr;
    if (array == nullptr) return false;
    const std::optional<llvm::TypeSize> bytes = array->getAllocationSize(array->getDataLayout());
    return bytes && bytes->getFixedValue() <= most_array_bytes && evolution.hasComputableLoopEvolution(position, &loop);
}

}  // namespace

void unroll_if_short(llvm::Loop& loop, llvm::ScalarEvolution& evolution) {
    const std::uint64_t passes = evolution.getSmallConstantTripCount(&loop);
    if (passes == 0 || llvm::hasUnrollTransformation(&loop) != llvm::TM_Unspecified) return;
    std::uint64_t size = 0;
    bool frees = false;
    for (llvm::BasicBlock* block : loop.blocks()) {
        size += std::distance(block->getFirstNonPHIIt(), block->end());
        for (llvm::Instruction& access : *block) frees = frees || steps_through_own_array(access, loop, evolution);
    }
    if (passes * size <= (frees ? most_to_free_an_array : most_for_any_loop))
        llvm::addStringMetadataToLoop(&loop, "llvm.loop.unroll.full", 1);
}

}  // namespace lanewise::compiler
