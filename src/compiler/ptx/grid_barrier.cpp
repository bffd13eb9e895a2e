#include "compiler/ptx/grid_barrier.hpp"

#include "compiler/lower/atomic_scopes.hpp"
#include "compiler/placeholder.hpp"

namespace lanewise::compiler::ptx {

void lower_grid_barriers(Kernel& kernel) {
    constexpr std::uint32_t top_bit = 1U << 31;
    constexpr llvm::Align alignment = llvm::Align::Constant<4>();
    llvm::LLVMContext& context = kernel.module->getContext();
    const llvm::SyncScope::ID device = scope_id(context, detail::Scope::device);
    for (llvm::CallInst* meeting : calls_to(*kernel.entry, Placeholder::meet_groups)) {
        llvm::IRBuilder<> builder(meeting);
        llvm::Value* word = kernel.hidden.view(builder, {detail::Supply::grid});
        llvm::Value* group = builder.CreateCall(declare(*kernel.module, Placeholder::group_id));
        llvm::Value* groups = builder.CreateCall(declare(*kernel.module, Placeholder::group_count));
        // The groups' shares add up to the top bit, which therefore flips when the last one arrives.
        llvm::Value* share = builder.CreateSelect(
            builder.CreateIsNull(group), builder.CreateSub(builder.getInt32(top_bit + 1), groups), builder.getInt32(1));
        llvm::Value* found = builder.CreateAtomicRMW(llvm::AtomicRMWInst::Add, word, share, alignment,
                                                     llvm::AtomicOrdering::Release, device);

        llvm::BasicBlock* before = meeting->getParent();
        llvm::BasicBlock* after = before->splitBasicBlock(meeting);
        auto* wait = llvm::BasicBlock::Create(context, "wait", kernel.entry, after);
        before->getTerminator()->setSuccessor(0, wait);
        builder.SetInsertPoint(wait);
        llvm::LoadInst* now = builder.CreateAlignedLoad(builder.getInt32Ty(), word, alignment);
        now->setAtomic(llvm::AtomicOrdering::Acquire, device);
        builder.CreateCondBr(builder.CreateIsNeg(builder.CreateXor(found, now)), after, wait);
        meeting->replaceAllUsesWith(builder.getTrue());
        meeting->eraseFromParent();
    }
}

}  // namespace lanewise::compiler::ptx
