#include "compiler/wgsl/memory/atomics.hpp"

#include "compiler/lower/atomic_scopes.hpp"
#include "compiler/wgsl/memory/place.hpp"
#include "compiler/wgsl/refusal.hpp"
#include "compiler/wgsl/word_calls.hpp"
#include "message/message.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

namespace lanewise::compiler::wgsl {

namespace {

using Update = llvm::AtomicRMWInst;

std::optional<WordOperation> native_form(Update::BinOp operation) {
    switch (operation) {
        case Update::Add: return WordOperation::atomic_add;
        case Update::Sub: return WordOperation::atomic_sub;
        case Update::And: return WordOperation::atomic_and;
        case Update::Or: return WordOperation::atomic_or;
        case Update::Xor: return WordOperation::atomic_xor;
        case Update::UMin: return WordOperation::atomic_umin;
        case Update::UMax: return WordOperation::atomic_umax;
        case Update::Xchg: return WordOperation::atomic_exchange;
        default: return std::nullopt;
    }
}

/// Replaces the `type` at `place` with what `change` makes of it, trying again until no other thread has written its
/// word meanwhile. Returns the old value, and leaves `builder` just before `atomic`.
llvm::Value* retry(llvm::IRBuilderBase& builder, llvm::Instruction& atomic, const Place& place, llvm::Type* type,
                   llvm::function_ref<llvm::Value*(llvm::Value*)> change) {
    const unsigned bits = type->getPrimitiveSizeInBits();
    llvm::Type* word = builder.getInt32Ty();
    llvm::Value* index = index_in(builder, place.offset, word_bytes);
    llvm::Value* shift = bits == 32 ? builder.getInt32(0) : bits_into_word(builder, place.offset);
    llvm::Value* others = builder.CreateNot(builder.CreateShl(builder.getInt32(~0U >> (32 - bits)), shift));
    llvm::Value* first = create_word_call(builder, WordOperation::atomic_load, place.root, index, builder.getInt32(0));

    llvm::BasicBlock* before = atomic.getParent();
    llvm::BasicBlock* after = before->splitBasicBlock(&atomic);
    auto* loop = llvm::BasicBlock::Create(atomic.getContext(), "", before->getParent(), after);
    before->getTerminator()->setSuccessor(0, loop);
    builder.SetInsertPoint(loop);
    llvm::PHINode* expected = builder.CreatePHI(word, 2);
    llvm::Value* old =
        builder.CreateBitCast(builder.CreateTrunc(builder.CreateLShr(expected, shift), builder.getIntNTy(bits)), type);
    llvm::Value* changed = builder.CreateZExt(builder.CreateBitCast(change(old), builder.getIntNTy(bits)), word);
    changed = builder.CreateShl(changed, shift);
    llvm::Value* desired = builder.CreateOr(builder.CreateAnd(expected, others), changed);
    llvm::Value* seen =
        create_word_call(builder, WordOperation::compare_exchange, place.root, index, {expected, desired});
    builder.CreateCondBr(builder.CreateICmpEQ(seen, expected), after, loop);
    expected->addIncoming(first, before);
    expected->addIncoming(seen, loop);
    builder.SetInsertPoint(&atomic);
    return old;
}

llvm::Value* lower_update(llvm::Instruction& atomic, const Place& place, Update::BinOp operation, llvm::Value* value) {
    llvm::IRBuilder<> builder(&atomic);
    llvm::Type* type = value->getType();
    if (const auto native = native_form(operation); native && type->getPrimitiveSizeInBits() == 32) {
        llvm::Value* index = index_in(builder, place.offset, word_bytes);
        llvm::Value* bits = builder.CreateBitCast(value, builder.getInt32Ty());
        return builder.CreateBitCast(create_word_call(builder, *native, place.root, index, bits), type);
    }
    return retry(builder, atomic, place, type,
                 [&](llvm::Value* old) { return llvm::buildAtomicRMWValue(operation, builder, old, value); });
}

llvm::Value* lower_exchange(llvm::AtomicCmpXchgInst& exchange, const Place& place) {
    llvm::IRBuilder<> builder(&exchange);
    llvm::Value* expected = exchange.getCompareOperand();
    llvm::Value* desired = exchange.getNewValOperand();
    llvm::Value* old = nullptr;
    if (expected->getType()->isIntegerTy(32)) {
        old = create_word_call(builder, WordOperation::compare_exchange, place.root,
                               index_in(builder, place.offset, word_bytes), {expected, desired});
    } else {
        old = retry(builder, exchange, place, expected->getType(), [&](llvm::Value* found) {
            return builder.CreateSelect(builder.CreateICmpEQ(found, expected), desired, found);
        });
    }
    llvm::Value* result = builder.CreateInsertValue(llvm::PoisonValue::get(exchange.getType()), old, 0);
    return builder.CreateInsertValue(result, builder.CreateICmpEQ(old, expected), 1);
}

void make_plain(llvm::Instruction& atomic) {
    if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&atomic)) {
        load->setAtomic(llvm::AtomicOrdering::NotAtomic);
    } else if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&atomic)) {
        store->setAtomic(llvm::AtomicOrdering::NotAtomic);
    } else if (auto* update = llvm::dyn_cast<Update>(&atomic)) {
        llvm::lowerAtomicRMWInst(update);
    } else {
        llvm::lowerAtomicCmpXchgInst(llvm::cast<llvm::AtomicCmpXchgInst>(&atomic));
    }
}

llvm::AtomicOrdering ordering_of(const llvm::Instruction& atomic) {
    if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(&atomic)) return load->getOrdering();
    if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&atomic)) return store->getOrdering();
    if (const auto* update = llvm::dyn_cast<Update>(&atomic)) return update->getOrdering();
    return llvm::cast<llvm::AtomicCmpXchgInst>(atomic).getMergedOrdering();
}

Result<void> lower_fence(llvm::FenceInst& fence) {
    if (fence.getSyncScopeID() != llvm::SyncScope::SingleThread) {
        return refuse(fence,
                      "it has a memory fence, which WebGPU lacks; order a group's accesses with its barrier, "
                      "and those of different groups with two launches");
    }
    fence.eraseFromParent();
    return {};
}

Result<void> lower_atomic(llvm::Instruction& atomic, const RootTable& roots) {
    if (auto* fence = llvm::dyn_cast<llvm::FenceInst>(&atomic)) return lower_fence(*fence);
    const bool is_store = llvm::isa<llvm::StoreInst>(atomic);
    const Place place = place_of(*atomic.getOperand(is_store ? 1 : 0));
    if (!roots.is_public(place.root) || !roots.is_writable(place.root)) {
        make_plain(atomic);
        return {};
    }
    const std::uint64_t bits = atomic.getAccessType()->getPrimitiveSizeInBits();
    if (bits > 32) {
        return refuse(atomic, text("it has a {}-bit atomic operation, and WebGPU's have at most 32 bits; use a "
                                   "32-bit element, or name the kernel's targets with target::only",
                                   bits));
    }
    if (named_scope(atomic) && llvm::isStrongerThanMonotonic(ordering_of(atomic))) {
        return refuse(atomic,
                      "it has an ordered atomic operation, and WebGPU's are all relaxed; order a group's accesses "
                      "with its barrier, and those of different groups with two launches");
    }
    if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&atomic)) {
        make_plain(*load);
        load->setVolatile(true);
        return {};
    }
    if (is_store) {
        lower_update(atomic, place, Update::Xchg, atomic.getOperand(0));
    } else if (auto* update = llvm::dyn_cast<Update>(&atomic)) {
        atomic.replaceAllUsesWith(lower_update(atomic, place, update->getOperation(), update->getValOperand()));
    } else {
        atomic.replaceAllUsesWith(lower_exchange(llvm::cast<llvm::AtomicCmpXchgInst>(atomic), place));
    }
    atomic.eraseFromParent();
    return {};
}

}  // namespace

Result<void> lower_atomics(llvm::Function& entry, const RootTable& roots) {
    std::vector<llvm::Instruction*> atomics;
    for (llvm::Instruction& instruction : llvm::instructions(entry)) {
        if (instruction.isAtomic()) atomics.push_back(&instruction);
    }
    for (llvm::Instruction* atomic : atomics) LW_TRY(lower_atomic(*atomic, roots));
    return {};
}

}  // namespace lanewise::compiler::wgsl
