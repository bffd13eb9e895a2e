#include "compiler/ptx/atomics.hpp"

#include "compiler/lower/atomic_scopes.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

namespace lanewise::compiler::ptx {

namespace {

bool is_thread_local(const llvm::Value* address) {
    return llvm::isa<llvm::AllocaInst>(llvm::getUnderlyingObject(address));
}

/// Surrounds a relaxed `access` with the fences that give it `ordering`.
void add_fences(llvm::Instruction& access, llvm::AtomicOrdering ordering, llvm::SyncScope::ID scope) {
    using enum llvm::AtomicOrdering;
    if (llvm::isReleaseOrStronger(ordering)) {
        llvm::IRBuilder<>(&access).CreateFence(ordering == SequentiallyConsistent ? ordering : AcquireRelease, scope);
    }
    if (llvm::isAcquireOrStronger(ordering)) llvm::IRBuilder<>(access.getNextNode()).CreateFence(AcquireRelease, scope);
}

/// PTX has no such instruction, and the loop that LLVM makes has the device's scope.
void expand_float_extreme(llvm::AtomicRMWInst& update) {
    llvm::IRBuilder<> builder(&update);
    llvm::Type* bits = builder.getIntNTy(update.getType()->getScalarSizeInBits());
    llvm::LoadInst* first = builder.CreateAlignedLoad(bits, update.getPointerOperand(), update.getAlign());
    first->setAtomic(llvm::AtomicOrdering::Monotonic, update.getSyncScopeID());
    llvm::BasicBlock* before = update.getParent();
    llvm::BasicBlock* after = before->splitBasicBlock(&update);
    auto* loop = llvm::BasicBlock::Create(update.getContext(), "", before->getParent(), after);
    before->getTerminator()->setSuccessor(0, loop);

    builder.SetInsertPoint(loop);
    llvm::PHINode* expected = builder.CreatePHI(bits, 2);
    llvm::Value* old = builder.CreateBitCast(expected, update.getType());
    llvm::Value* desired = llvm::buildAtomicRMWValue(update.getOperation(), builder, old, update.getValOperand());
    llvm::Value* attempt = builder.CreateAtomicCmpXchg(
        update.getPointerOperand(), expected, builder.CreateBitCast(desired, bits), update.getAlign(),
        update.getOrdering(), llvm::AtomicOrdering::Monotonic, update.getSyncScopeID());
    expected->addIncoming(first, before);
    expected->addIncoming(builder.CreateExtractValue(attempt, 0), loop);
    builder.CreateCondBr(builder.CreateExtractValue(attempt, 1), after, loop);
    update.replaceAllUsesWith(old);
    update.eraseFromParent();
}

void lower(llvm::AtomicRMWInst& update, llvm::SyncScope::ID scope) {
    if (is_thread_local(update.getPointerOperand())) {
        llvm::lowerAtomicRMWInst(&update);
        return;
    }
    // PTX adds floats in one instruction, and would subtract them in a loop.
    if (update.getOperation() == llvm::AtomicRMWInst::FSub) {
        update.setOperation(llvm::AtomicRMWInst::FAdd);
        update.setOperand(1, llvm::IRBuilder<>(&update).CreateFNeg(update.getValOperand()));
    }
    if (named_scope(update)) {
        const llvm::AtomicRMWInst::BinOp operation = update.getOperation();
        if (operation == llvm::AtomicRMWInst::FMin || operation == llvm::AtomicRMWInst::FMax)
            expand_float_extreme(update);
        return;
    }
    add_fences(update, update.getOrdering(), scope);
    update.setOrdering(llvm::AtomicOrdering::Monotonic);
}

void lower(llvm::AtomicCmpXchgInst& exchange, llvm::SyncScope::ID scope) {
    if (is_thread_local(exchange.getPointerOperand())) {
        llvm::lowerAtomicCmpXchgInst(&exchange);
        return;
    }
    if (named_scope(exchange)) return;
    add_fences(exchange, exchange.getMergedOrdering(), scope);
    exchange.setSuccessOrdering(llvm::AtomicOrdering::Monotonic);
    exchange.setFailureOrdering(llvm::AtomicOrdering::Monotonic);
}

/// A signal fence binds the compiler alone.
void lower_signal_fence(llvm::Instruction& fence) {
    llvm::IRBuilder<> builder(&fence);
    builder.CreateCall(
        llvm::InlineAsm::get(llvm::FunctionType::get(builder.getVoidTy(), false), "", "~{memory}", true));
    fence.eraseFromParent();
}

}  // namespace

void lower_atomics(llvm::Function& kernel) {
    const llvm::SyncScope::ID device = kernel.getContext().getOrInsertSyncScopeID("device");
    std::vector<llvm::Instruction*> atomics;
    for (llvm::Instruction& instruction : llvm::instructions(kernel)) {
        if (instruction.isAtomic()) atomics.push_back(&instruction);
    }
    for (llvm::Instruction& instruction : llvm::make_pointee_range(atomics)) {
        if (llvm::isa<llvm::FenceInst>(instruction) &&
            llvm::getAtomicSyncScopeID(&instruction) == llvm::SyncScope::SingleThread) {
            lower_signal_fence(instruction);
            continue;
        }
        if (!named_scope(instruction)) llvm::setAtomicSyncScopeID(&instruction, device);
        if (auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction)) {
            lower(*update, device);
        } else if (auto* exchange = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&instruction)) {
            lower(*exchange, device);
        }
    }
}

}  // namespace lanewise::compiler::ptx
