#include "compiler/analysis/divergence.hpp"

#include "compiler/analysis/reconvergence.hpp"
#include "compiler/placeholder.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>

namespace lanewise::compiler {

namespace {

/// Whether `phi` tells apart the paths that reach it from the blocks that `is_on_path` accepts.
bool tells_paths_apart(const llvm::PHINode& phi, llvm::function_ref<bool(const llvm::BasicBlock*)> is_on_path) {
    const llvm::Value* first = nullptr;
    for (const llvm::Use& incoming : phi.incoming_values()) {
        if (!is_on_path(phi.getIncomingBlock(incoming))) continue;
        if (first != nullptr && first != incoming.get()) return true;
        first = incoming.get();
    }
    return false;
}

bool may_be_local(const llvm::Value* pointer) {
    llvm::SmallVector<const llvm::Value*> objects;
    llvm::getUnderlyingObjects(pointer, objects, nullptr, 0);
    return llvm::any_of(objects, [](const llvm::Value* object) { return llvm::isa<llvm::AllocaInst>(object); });
}

/// As `cuda::thread_index` does.
bool reads_thread_index(const llvm::CallBase& call) {
    const auto* assembly = llvm::dyn_cast<llvm::InlineAsm>(call.getCalledOperand());
    return assembly != nullptr && llvm::StringRef(assembly->getAsmString()).starts_with("mov.u32 $0, %tid.");
}

Variation proved_variation(const llvm::Instruction& instruction) {
    if (llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction)) return Variation::always;
    if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
        return may_be_local(load->getPointerOperand()) ? Variation::never : Variation::with_operands;
    }
    const std::optional<Placeholder> placeholder = placeholder_of(instruction);
    if (placeholder == Placeholder::local_id || placeholder == Placeholder::global_id) return Variation::always;
    if (placeholder == Placeholder::clock_cycles || placeholder == Placeholder::clock_nanoseconds) {
        return Variation::always;
    }
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    if (call != nullptr && reads_thread_index(*call)) return Variation::always;
    const bool may_ask_other_lanes = is_collective(instruction) || (call != nullptr && call->isInlineAsm());
    return may_ask_other_lanes ? Variation::never : Variation::with_operands;
}

Variation proved_variation_between_groups(const llvm::Instruction& instruction) {
    const std::optional<Placeholder> placeholder = placeholder_of(instruction);
    if (placeholder == Placeholder::group_id) return Variation::always;
    return placeholder == Placeholder::local_id ? Variation::never : proved_variation(instruction);
}

const llvm::CallBase* find_divergent(llvm::Function& kernel, Placeholder placeholder,
                                     llvm::function_ref<Variation(const llvm::Instruction&)> rule,
                                     const llvm::Instruction** condition) {
    const std::vector<llvm::CallInst*> barriers = calls_to(kernel, placeholder);
    if (barriers.empty()) return nullptr;
    const Divergence divergence(kernel, rule);
    for (const llvm::CallInst* barrier : barriers) {
        const llvm::Instruction* branch = divergence.deciding_branch(*barrier->getParent());
        if (branch == nullptr) continue;
        if (condition != nullptr) *condition = branch;
        return barrier;
    }
    return nullptr;
}

}  // namespace

Divergence::Divergence(llvm::Function& function, llvm::function_ref<Variation(const llvm::Instruction&)> rule) {
    const Reconvergence reconvergence(function);
    std::vector<llvm::Instruction*> pending;
    const auto mark = [&](llvm::Instruction& instruction) {
        if (varying_.contains(&instruction) || rule(instruction) == Variation::never) return;
        varying_.insert(&instruction);
        pending.push_back(&instruction);
    };
    const auto diverge = [&](llvm::Instruction& branch) {
        llvm::BasicBlock& from = *branch.getParent();
        // An enclosing branch has already marked all that this one controls.
        if (deciding_branches_.contains(&from)) return;
        for (llvm::BasicBlock* block : reconvergence.controlled_by(from)) {
            if (!deciding_branches_.try_emplace(block, &branch).second) continue;
            for (llvm::PHINode& phi : block->phis()) {
                if (phi.hasConstantValue() == nullptr) mark(phi);
            }
        }
        llvm::BasicBlock* join = reconvergence.join_of(from);
        if (join == nullptr) return;
        const auto is_on_path = [&](const llvm::BasicBlock* block) {
            return block == &from || deciding_branches_.contains(block);
        };
        for (llvm::PHINode& phi : join->phis()) {
            if (tells_paths_apart(phi, is_on_path)) mark(phi);
        }
    };

    for (llvm::Instruction& instruction : llvm::instructions(function)) {
        if (rule(instruction) == Variation::always) mark(instruction);
    }
    while (!pending.empty()) {
        llvm::Instruction* instruction = pending.back();
        pending.pop_back();
        if (instruction->isTerminator()) diverge(*instruction);
        for (llvm::User* user : instruction->users()) mark(*llvm::cast<llvm::Instruction>(user));
    }
}

const llvm::CallBase* find_divergent_barrier(llvm::Function& kernel, const llvm::Instruction** condition) {
    return find_divergent(kernel, Placeholder::barrier, proved_variation, condition);
}

const llvm::CallBase* find_divergent_grid_barrier(llvm::Function& kernel, const llvm::Instruction** condition) {
    return find_divergent(kernel, Placeholder::meet_groups, proved_variation_between_groups, condition);
}

}  // namespace lanewise::compiler
