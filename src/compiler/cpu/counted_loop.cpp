#include "compiler/cpu/counted_loop.hpp"

namespace lanewise::compiler::cpu {

CountedLoop::CountedLoop(llvm::IRBuilder<>& builder, llvm::Value* first, llvm::Value* last, std::uint64_t step)
    : last_(last), step_(step) {
    llvm::BasicBlock* before = builder.GetInsertBlock();
    auto* body = llvm::BasicBlock::Create(builder.getContext(), "loop", before->getParent());
    builder.CreateBr(body);
    builder.SetInsertPoint(body);
    counter_ = builder.CreatePHI(first->getType(), 2, "counter");
    counter_->addIncoming(first, before);
}

void CountedLoop::close(llvm::IRBuilder<>& builder, llvm::MDNode* parallel_accesses) const {
    llvm::LLVMContext& context = builder.getContext();
    llvm::Value* next = builder.CreateAdd(counter_, llvm::ConstantInt::get(counter_->getType(), step_), "", true, true);
    counter_->addIncoming(next, builder.GetInsertBlock());
    auto* after = llvm::BasicBlock::Create(context, "done", counter_->getFunction());
    llvm::BranchInst* latch = builder.CreateCondBr(builder.CreateICmpULT(next, last_), counter_->getParent(), after);
    builder.SetInsertPoint(after);

    llvm::SmallVector<llvm::Metadata*> hints{nullptr};
    hints.push_back(llvm::MDNode::get(context, llvm::MDString::get(context, "llvm.loop.unroll.disable")));
    if (parallel_accesses != nullptr) {
        llvm::Metadata* name = llvm::MDString::get(context, "llvm.loop.parallel_accesses");
        hints.push_back(llvm::MDNode::get(context, {name, parallel_accesses}));
    }
    llvm::MDNode* identity = llvm::MDNode::getDistinct(context, hints);
    identity->replaceOperandWith(0, identity);
    latch->setMetadata(llvm::LLVMContext::MD_loop, identity);
}

}  // namespace lanewise::compiler::cpu
