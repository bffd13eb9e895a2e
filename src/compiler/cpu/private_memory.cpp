#include "compiler/cpu/private_memory.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

namespace lanewise::compiler::cpu {

namespace {

using Blocks = llvm::SetVector<llvm::BasicBlock*>;

struct Uses {
    Blocks accesses;
    std::vector<llvm::IntrinsicInst*> markers;  ///< Of the start and the end of its lifetime.
    bool escapes = false;
};

Uses trace_uses(llvm::AllocaInst& local) {
    Uses uses;
    llvm::SetVector<llvm::Value*> pointers;
    pointers.insert(&local);
    for (std::size_t next = 0; next < pointers.size(); ++next) {
        llvm::Value* pointer = pointers[next];
        for (llvm::User* any_user : pointer->users()) {
            auto* user = llvm::cast<llvm::Instruction>(any_user);
            const auto* store = llvm::dyn_cast<llvm::StoreInst>(user);
            if (user->isLifetimeStartOrEnd()) {
                uses.markers.push_back(llvm::cast<llvm::IntrinsicInst>(user));
            } else if (llvm::isa<llvm::GetElementPtrInst, llvm::PHINode, llvm::SelectInst>(user)) {
                pointers.insert(user);
            } else if (llvm::isa<llvm::LoadInst, llvm::MemIntrinsic>(user) ||
                       (store != nullptr && store->getValueOperand() != pointer)) {
                uses.accesses.insert(user->getParent());
            } else if (!llvm::isa<llvm::ICmpInst>(user)) {
                uses.escapes = true;
            }
        }
    }
    return uses;
}

/// The blocks that a path from the end of one of `blocks` enters, going no further than those in `stops`.
Blocks blocks_after(const Blocks& blocks, const Blocks& stops = {}) {
    Blocks after;
    for (llvm::BasicBlock* block : blocks) after.insert(llvm::succ_begin(block), llvm::succ_end(block));
    for (std::size_t next = 0; next < after.size(); ++next) {
        llvm::BasicBlock* block = after[next];
        if (!stops.contains(block)) after.insert(llvm::succ_begin(block), llvm::succ_end(block));
    }
    return after;
}

bool lifetime_spans_a_meeting(const Team& team, llvm::ArrayRef<llvm::IntrinsicInst*> markers) {
    llvm::MapVector<llvm::BasicBlock*, llvm::IntrinsicInst*> last_markers;
    for (llvm::IntrinsicInst* marker : markers) {
        llvm::IntrinsicInst*& last = last_markers[marker->getParent()];
        if (last == nullptr || last->comesBefore(marker)) last = marker;
    }
    Blocks starts;
    Blocks ends;
    for (const auto& [block, marker] : last_markers) {
        (marker->getIntrinsicID() == llvm::Intrinsic::lifetime_start ? starts : ends).insert(block);
    }
    const auto is_started = [](const llvm::IntrinsicInst* marker) {
        return marker->getIntrinsicID() == llvm::Intrinsic::lifetime_start;
    };
    if (llvm::none_of(markers, is_started)) starts.insert(team.function->getEntryBlock().getSingleSuccessor());
    return llvm::any_of(blocks_after(starts, ends),
                        [&](llvm::BasicBlock* block) { return team.meets_at(block) && !llvm::succ_empty(block); });
}

bool meeting_lies_between(const Team& team, const Blocks& accesses) {
    Blocks meetings = blocks_after(accesses);
    meetings.remove_if([&](llvm::BasicBlock* block) { return !team.meets_at(block); });
    return llvm::any_of(blocks_after(meetings), [&](llvm::BasicBlock* block) { return accesses.contains(block); });
}

void copy_for_members(Team& team, llvm::AllocaInst& local) {
    const std::uint64_t stride = llvm::alignTo(*local.getAllocationSize(local.getDataLayout()), local.getAlign());
    llvm::IRBuilder<> builder(&local);
    llvm::Type* copy = llvm::ArrayType::get(builder.getInt8Ty(), stride);
    llvm::AllocaInst* copies = builder.CreateAlloca(llvm::ArrayType::get(copy, team.size), nullptr, "copies");
    copies->setAlignment(local.getAlign());
    team.common_memory.insert(copies);
    builder.SetInsertPoint(local.getParent()->getSingleSuccessor()->getFirstInsertionPt());
    local.replaceAllUsesWith(builder.CreateInBoundsGEP(copy, copies, team.member));
    local.eraseFromParent();
}

}  // namespace

void copy_locals_for_members(Team& team) {
    std::vector<llvm::AllocaInst*> locals;
    for (llvm::Instruction& instruction : team.function->getEntryBlock()) {
        auto* local = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
        if (local != nullptr && !team.common_memory.contains(local)) locals.push_back(local);
    }
    for (llvm::AllocaInst* local : locals) {
        const Uses uses = trace_uses(*local);
        if (!lifetime_spans_a_meeting(team, uses.markers)) continue;
        // One member's markers would end the lifetime of the next one's data.
        for (llvm::IntrinsicInst* marker : uses.markers) marker->eraseFromParent();
        if (uses.escapes || meeting_lies_between(team, uses.accesses)) copy_for_members(team, *local);
    }
}

}  // namespace lanewise::compiler::cpu
