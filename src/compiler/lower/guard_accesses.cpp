#include "compiler/lower/guard_accesses.hpp"

#include "compiler/placeholder.hpp"

#include <lanewise/detail/abi.hpp>

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/ValueTracking.h>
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

bool is_disjoint_view(const llvm::Value& object) {
    if (placeholder_of(object) != Placeholder::view) return false;
    const auto* access = llvm::dyn_cast<llvm::ConstantInt>(llvm::cast<llvm::CallInst>(object).getArgOperand(1));
    return access != nullptr && access->equalsInt(std::to_underlying(detail::Access::disjoint));
}

/// Whether two loads or stores are sure to reach different memory. Views may overlap, unless one is a Disjoint.
bool are_apart(const llvm::Instruction& first, const llvm::Instruction& second) {
    const llvm::Value* a = llvm::getUnderlyingObject(llvm::getLoadStorePointerOperand(&first));
    const llvm::Value* b = llvm::getUnderlyingObject(llvm::getLoadStorePointerOperand(&second));
    const auto is_view = [](const llvm::Value* object) { return placeholder_of(*object) == Placeholder::view; };
    const auto is_known = [&](const llvm::Value* object) {
        return is_view(object) || llvm::isIdentifiedObject(object);
    };
    if (a == b || !is_known(a) || !is_known(b)) return false;
    if (!is_view(a) || !is_view(b)) return true;
    const auto slot = [](const llvm::Value* view) { return llvm::cast<llvm::CallInst>(view)->getArgOperand(0); };
    return slot(a) != slot(b) && (is_disjoint_view(*a) || is_disjoint_view(*b));
}

bool may_cross(const llvm::Instruction& access, const Run& others) {
    return llvm::all_of(others, [&](const llvm::Instruction* other) { return are_apart(access, *other); });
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
    Run stores;
    Run run{first};
    llvm::Instruction* next = first->getNextNode();
    for (unsigned step = 0; next != nullptr && step < search_distance; ++step, next = next->getNextNode()) {
        if (is_simple<llvm::StoreInst>(*next)) {
            stores.push_back(next);
        } else if (next->mayHaveSideEffects()) {
            break;
        } else if (is_simple<llvm::LoadInst>(*next) && guards.lookup(next) == guards.lookup(first) &&
                   may_cross(*next, stores) && hoist_address(llvm::getLoadStorePointerOperand(next), first)) {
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
        } else if (is_simple<llvm::LoadInst>(*next) || is_simple<llvm::StoreInst>(*next)) {
            if (!may_cross(*next, run)) break;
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
