#include "compiler/lower/guard_accesses.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace lanewise::compiler {

namespace {

/// Accesses in program order. They all run where the first load, or the last store, stood.
using Run = llvm::SmallVector<llvm::Instruction*, 8>;

/// How far to look for a companion, in instructions. It keeps the pass linear in a long block.
constexpr unsigned search_distance = 256;

template <class Access>
bool is_simple(const llvm::Instruction& instruction) {
    const auto* access = llvm::dyn_cast<Access>(&instruction);
    return access != nullptr && access->isSimple();
}

/// Makes `address` available at `point`, if only offsets stand in the way.
bool hoist_address(llvm::Value* address, llvm::Instruction* point) {
    const auto is_ready = [&](llvm::Value* value) {
        const auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
        return instruction == nullptr || instruction->getParent() != point->getParent() ||
               instruction->comesBefore(point);
    };
    if (is_ready(address)) return true;
    auto* offset = llvm::dyn_cast<llvm::GetElementPtrInst>(address);
    if (offset == nullptr || !llvm::all_of(offset->indices(), is_ready)) return false;
    if (!hoist_address(offset->getPointerOperand(), point)) return false;
    offset->moveBefore(point->getIterator());
    return true;
}

Run gather_loads(llvm::Instruction* first, const Guards& guards) {
    Run run{first};
    llvm::Instruction* next = first->getNextNode();
    for (unsigned step = 0; next != nullptr && step < search_distance; ++step, next = next->getNextNode()) {
        if (next->mayHaveSideEffects()) break;
        if (is_simple<llvm::LoadInst>(*next) && guards.lookup(next) == guards.lookup(first) &&
            hoist_address(llvm::getLoadStorePointerOperand(next), first)) {
            run.push_back(next);
        }
    }
    return run;
}

Run gather_stores(llvm::Instruction* first, const Guards& guards) {
    Run run{first};
    llvm::Instruction* next = first->getNextNode();
    for (unsigned step = 0; next != nullptr && step < search_distance; ++step, next = next->getNextNode()) {
        if (is_simple<llvm::StoreInst>(*next) && guards.lookup(next) == guards.lookup(first)) {
            run.push_back(next);
        } else if (next->mayReadOrWriteMemory() || next->mayHaveSideEffects()) {
            break;
        }
    }
    return run;
}

void guard_run(const Run& run, llvm::Value* guard) {
    llvm::Instruction* point = llvm::isa<llvm::StoreInst>(run.front()) ? run.back() : run.front();
    llvm::BasicBlock* head = point->getParent();
    llvm::Instruction* end = insert_likely_branch(guard, point);
    llvm::BasicBlock* tail = point->getParent();
    for (llvm::Instruction* access : run) {
        access->moveBefore(end->getIterator());
        if (access->use_empty()) continue;
        llvm::PHINode* value = llvm::PHINode::Create(access->getType(), 2, "", tail->getFirstNonPHIIt());
        value->setDebugLoc(access->getDebugLoc());
        access->replaceAllUsesWith(value);
        value->addIncoming(access, end->getParent());
        value->addIncoming(llvm::Constant::getNullValue(access->getType()), head);
    }
}

}  // namespace

llvm::Instruction* insert_likely_branch(llvm::Value* condition, llvm::Instruction* before) {
    llvm::MDNode* weights = llvm::MDBuilder(before->getContext()).createLikelyBranchWeights();
    return llvm::SplitBlockAndInsertIfThen(condition, before->getIterator(), false, weights);
}

void guard_accesses(llvm::Function& function, Guards guards) {
    // A guard may itself be a guarded load, which gives way to a phi.
    std::vector<std::pair<llvm::Instruction*, llvm::WeakTrackingVH>> accesses;
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
        if (llvm::Value* guard = guards.lookup(&instruction)) accesses.emplace_back(&instruction, guard);
    }
    for (const auto& [access, guard] : accesses) {
        if (!guards.contains(access)) continue;
        const Run run = is_simple<llvm::LoadInst>(*access)    ? gather_loads(access, guards)
                        : is_simple<llvm::StoreInst>(*access) ? gather_stores(access, guards)
                                                              : Run{access};
        for (llvm::Instruction* member : run) guards.erase(member);
        guard_run(run, guard);
    }
}

}  // namespace lanewise::compiler
