#include "compiler/check/pin_accesses.hpp"

#include "compiler/placeholder.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace lanewise::compiler::check {

namespace {

constexpr llvm::StringRef padding_mark = "lanewise.padding";

bool is_private(const llvm::Value* address) {
    return llvm::isa<llvm::AllocaInst, llvm::Argument>(llvm::getUnderlyingObject(address, 0));
}

/// InstCombine turns a load in each arm of a branch into one load after it. Returns the loads that it had before.
std::vector<llvm::LoadInst*> part_merged_load(llvm::LoadInst& load) {
    auto* address = llvm::dyn_cast<llvm::PHINode>(load.getPointerOperand());
    llvm::BasicBlock* block = load.getParent();
    if (has_line(load) || !load.isSimple() || address == nullptr || address->getParent() != block) return {};
    const auto acts = [](const llvm::Instruction& earlier) { return earlier.mayHaveSideEffects(); };
    const auto leads_only_here = [](const llvm::BasicBlock* arm) { return arm->getSingleSuccessor() != nullptr; };
    if (std::any_of(block->begin(), load.getIterator(), acts) || !llvm::all_of(address->blocks(), leads_only_here)) {
        return {};
    }
    std::vector<llvm::LoadInst*> loads;
    auto* value = llvm::PHINode::Create(load.getType(), address->getNumIncomingValues(), "", block->begin());
    for (const llvm::Use& incoming : address->incoming_values()) {
        llvm::BasicBlock* arm = address->getIncomingBlock(incoming);
        loads.push_back(
            new llvm::LoadInst(load.getType(), incoming, "", false, load.getAlign(), arm->back().getIterator()));
        value->addIncoming(loads.back(), arm);
    }
    load.replaceAllUsesWith(value);
    load.eraseFromParent();
    return loads;
}

void borrow_line_of_address(llvm::Instruction& access) {
    const auto* address = llvm::dyn_cast<llvm::Instruction>(llvm::getLoadStorePointerOperand(&access));
    if (!has_line(access) && address != nullptr && has_line(*address)) access.setDebugLoc(address->getDebugLoc());
}

/// SROA cuts the copy of a struct into pieces, which all keep the copy's line and column. The first holds a member.
void mark_padding(llvm::Instruction& read, const llvm::Value* address) {
    std::int64_t offset = 0;
    const llvm::Value* start = llvm::GetPointerBaseWithConstantOffset(address, offset, read.getDataLayout());
    const auto is_earlier_piece = [&](const llvm::User* user) {
        return llvm::isa<llvm::LoadInst, llvm::MemTransferInst>(user) &&
               llvm::cast<llvm::Instruction>(user)->getDebugLoc() == read.getDebugLoc();
    };
    if (offset <= 0 || llvm::isa<llvm::Constant>(start) || llvm::none_of(start->users(), is_earlier_piece)) return;
    const auto only_copies = [](const llvm::User* user) {
        return llvm::isa<llvm::StoreInst, llvm::PHINode, llvm::SelectInst>(user);
    };
    if (read.getType()->isFPOrFPVectorTy() || !llvm::all_of(read.users(), only_copies)) return;
    read.setMetadata(padding_mark, llvm::MDNode::get(read.getContext(), {}));
}

}  // namespace

void pin_accesses(llvm::Function& entry) {
    std::vector<llvm::Instruction*> pending;
    for (llvm::Instruction& instruction : llvm::instructions(entry)) pending.push_back(&instruction);
    while (!pending.empty()) {
        llvm::Instruction* access = pending.back();
        pending.pop_back();
        if (auto* load = llvm::dyn_cast<llvm::LoadInst>(access); load && !is_private(load->getPointerOperand())) {
            if (const std::vector<llvm::LoadInst*> parts = part_merged_load(*load); !parts.empty()) {
                llvm::append_range(pending, parts);
                continue;
            }
            borrow_line_of_address(*load);
            mark_padding(*load, load->getPointerOperand());
            load->setVolatile(true);
        } else if (auto* store = llvm::dyn_cast<llvm::StoreInst>(access)) {
            // The lines of a store that was made of two are those of its values, which DeviceCalls finds.
            if (!llvm::isa<llvm::PHINode>(store->getValueOperand())) borrow_line_of_address(*store);
            if (!is_private(store->getPointerOperand())) store->setVolatile(true);
        } else if (auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(access)) {
            mark_padding(*copy, copy->getRawSource());
            if (!is_private(copy->getRawSource())) copy->setVolatile(llvm::ConstantInt::getTrue(entry.getContext()));
        }
    }
}

bool has_line(const llvm::Instruction& instruction) {
    return instruction.getDebugLoc() && instruction.getDebugLoc().getLine() != 0;
}

bool may_be_padding(const llvm::Instruction& access) { return access.hasMetadata(padding_mark); }

}  // namespace lanewise::compiler::check
