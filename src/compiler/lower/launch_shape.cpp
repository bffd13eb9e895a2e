#include "compiler/lower/launch_shape.hpp"

#include "compiler/lower/interleave.hpp"
#include "compiler/placeholder.hpp"

#include <llvm/Analysis/CFG.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace lanewise::compiler {

namespace {

/// For a launch over indices. A tile divides 2^32, so no index in one overflows.
constexpr std::uint32_t threads_per_tile = 256;
/// With one small element a thread, too few loads are in flight to use the memory's bandwidth.
constexpr std::uint32_t indices_per_light_thread = 4;

/// Whether the kernel is short and straight, so that copies of it can overlap their loads.
bool is_light(const llvm::Function& body) {
    constexpr unsigned most_instructions = 160;
    constexpr unsigned instructions_per_maths_call = 40;
    llvm::SmallVector<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>> back_edges;
    llvm::FindFunctionBackedges(body, back_edges);
    unsigned size = 0;
    for (const llvm::Instruction& instruction : llvm::instructions(body)) {
        if (llvm::isa<llvm::AllocaInst>(instruction)) return false;
        if (instruction.isIntDivRem() && instruction.getType()->getScalarSizeInBits() > 64) return false;  // A loop.
        const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
        if (call != nullptr && call->isConvergent() && (call->isInlineAsm() || placeholder_of(*call))) return false;
        size += call != nullptr && call->getType()->isFloatingPointTy() && call->arg_size() < 3
                    ? instructions_per_maths_call
                    : 1;
    }
    return back_edges.empty() && size <= most_instructions;
}

/// Turns the entry into `i32 (ptr arguments, i32 global_id)`, which returns its fault site.
llvm::Function* take_body(llvm::Function& entry) {
    llvm::IRBuilder<> builder(entry.getContext());
    auto* type = llvm::FunctionType::get(builder.getInt32Ty(), {builder.getPtrTy(), builder.getInt32Ty()}, false);
    auto* body = llvm::Function::Create(type, llvm::GlobalValue::InternalLinkage, "", entry.getParent());
    body->splice(body->end(), &entry);
    entry.getArg(0)->replaceAllUsesWith(body->getArg(0));
    for (llvm::CallInst* call : calls_to(*body, Placeholder::global_id)) {
        call->replaceAllUsesWith(body->getArg(1));
        call->eraseFromParent();
    }
    llvm::Value* site = builder.getInt32(0);
    for (llvm::CallInst* report : calls_to(*body, Placeholder::report)) {
        site = report->getArgOperand(0);
        report->eraseFromParent();
    }
    for (llvm::BasicBlock& block : *body) {
        if (!llvm::isa<llvm::ReturnInst>(block.getTerminator())) continue;
        llvm::ReplaceInstWithInst(block.getTerminator(), llvm::ReturnInst::Create(entry.getContext(), site));
    }
    return body;
}

class EntryBuilder {
public:
    EntryBuilder(llvm::Function& kernel, llvm::Function& body)
        : kernel_(kernel), body_(body), builder_(kernel.getContext()), start_(add_block()), exit_(add_block()) {
        builder_.SetInsertPoint(exit_);
        site_ = builder_.CreatePHI(builder_.getInt32Ty(), 3);
        return_ = builder_.CreateRetVoid();
        builder_.SetInsertPoint(start_);
    }

    void run_group(std::uint32_t threads) {
        leave(run(builder_.CreateNUWAdd(first_of_group(threads), call(Placeholder::local_id))));
    }

    void run_one_index() {
        llvm::Value* index = builder_.CreateNUWAdd(first_of_group(threads_per_tile), call(Placeholder::local_id));
        leave_unless(builder_.CreateICmpULT(index, load_count()), builder_.getInt32(0));
        leave(run(index));
    }

    /// A thread's indices lie a group's width apart, so that each access is still coalesced.
    void run_tile(std::uint32_t indices) {
        llvm::Value* first = first_of_group(indices);
        llvm::Value* thread = call(Placeholder::local_id);
        llvm::Value* remaining = builder_.CreateNUWSub(load_count(), first);
        llvm::BasicBlock* whole = add_block();
        llvm::BasicBlock* partial = add_block();
        builder_.CreateCondBr(builder_.CreateICmpUGE(remaining, builder_.getInt32(indices)), whole, partial,
                              llvm::MDBuilder(kernel_.getContext()).createLikelyBranchWeights());

        builder_.SetInsertPoint(whole);
        llvm::Value* own = builder_.CreateNUWAdd(first, thread);
        std::vector<llvm::Value*> global_ids;
        for (std::uint32_t offset = 0; offset < indices; offset += threads_per_tile) {
            global_ids.push_back(builder_.CreateNUWAdd(own, builder_.getInt32(offset)));
        }
        for (llvm::Value* global_id : global_ids) tile_.push_back(call_body(global_id));
        llvm::Value* site = builder_.getInt32(0);
        for (llvm::CallInst* one : tile_) site = worse(site, one);
        leave(site);

        builder_.SetInsertPoint(partial);
        llvm::PHINode* offset = builder_.CreatePHI(builder_.getInt32Ty(), 2);
        llvm::PHINode* site_so_far = builder_.CreatePHI(builder_.getInt32Ty(), 2);
        offset->addIncoming(thread, start_);
        site_so_far->addIncoming(builder_.getInt32(0), start_);
        leave_unless(builder_.CreateICmpULT(offset, remaining), site_so_far);
        site_so_far->addIncoming(worse(site_so_far, run(builder_.CreateNUWAdd(first, offset))),
                                 builder_.GetInsertBlock());
        offset->addIncoming(builder_.CreateNUWAdd(offset, builder_.getInt32(threads_per_tile)),
                            builder_.GetInsertBlock());
        keep_rolled(*builder_.CreateBr(partial));
    }

    ThreadEnd finish() {
        if (!tile_.empty()) inline_interleaved(tile_);
        llvm::InlineFunctionInfo information;
        llvm::InlineFunction(*single_, information);
        return {return_, site_};
    }

private:
    llvm::BasicBlock* add_block() { return llvm::BasicBlock::Create(kernel_.getContext(), "", &kernel_); }
    llvm::Value* call(Placeholder placeholder) {
        return builder_.CreateCall(declare(*kernel_.getParent(), placeholder));
    }
    llvm::Value* first_of_group(std::uint32_t size) {
        return builder_.CreateNUWMul(call(Placeholder::group_id), builder_.getInt32(size));
    }
    llvm::Value* worse(llvm::Value* a, llvm::Value* b) {
        return builder_.CreateBinaryIntrinsic(llvm::Intrinsic::umax, a, b);
    }
    llvm::Value* load_count() {
        llvm::Value* offset = builder_.getInt64(offsetof(detail::LaunchHeader, count));
        return builder_.CreateLoad(builder_.getInt32Ty(), builder_.CreateInBoundsPtrAdd(kernel_.getArg(0), offset));
    }

    llvm::CallInst* call_body(llvm::Value* global_id) {
        return builder_.CreateCall(&body_, {kernel_.getArg(0), global_id});
    }
    llvm::Value* run(llvm::Value* global_id) { return single_ = call_body(global_id); }

    void leave(llvm::Value* site) {
        site_->addIncoming(site, builder_.GetInsertBlock());
        builder_.CreateBr(exit_);
    }

    void leave_unless(llvm::Value* condition, llvm::Value* site) {
        llvm::BasicBlock* next = add_block();
        site_->addIncoming(site, builder_.GetInsertBlock());
        builder_.CreateCondBr(condition, next, exit_);
        builder_.SetInsertPoint(next);
    }

    static void keep_rolled(llvm::BranchInst& latch) {
        llvm::LLVMContext& context = latch.getContext();
        llvm::MDNode* rolled = llvm::MDNode::get(context, llvm::MDString::get(context, "llvm.loop.unroll.disable"));
        llvm::MDNode* loop = llvm::MDNode::getDistinct(context, {nullptr, rolled});
        loop->replaceOperandWith(0, loop);
        latch.setMetadata(llvm::LLVMContext::MD_loop, loop);
    }

    llvm::Function& kernel_;
    llvm::Function& body_;
    llvm::IRBuilder<> builder_;
    llvm::BasicBlock* start_;
    llvm::BasicBlock* exit_;
    llvm::PHINode* site_ = nullptr;
    llvm::ReturnInst* return_ = nullptr;
    llvm::CallInst* single_ = nullptr;   ///< The call of the body that runs alone,
    std::vector<llvm::CallInst*> tile_;  ///< and those that run together in a whole tile.
};

}  // namespace

LaunchShape choose_launch_shape(const Kernel& kernel) {
    if (kernel.group_size != 0) return {kernel.group_size, 0};
    return {threads_per_tile, threads_per_tile * (is_light(*kernel.entry) ? indices_per_light_thread : 1)};
}

ThreadEnd move_into_launch(Kernel& kernel, llvm::Function& replacement, LaunchShape shape) {
    replacement.takeName(kernel.entry);
    // The body's lines stay in the old entry's scope, which passes to the new one.
    replacement.setSubprogram(kernel.entry->getSubprogram());
    llvm::Function* body = take_body(*kernel.entry);
    std::exchange(kernel.entry, &replacement)->eraseFromParent();

    EntryBuilder builder(replacement, *body);
    if (shape.indices_per_group == 0) {
        builder.run_group(shape.threads_per_group);
    } else if (shape.indices_per_group == shape.threads_per_group) {
        builder.run_one_index();
    } else {
        builder.run_tile(shape.indices_per_group);
    }
    const ThreadEnd end = builder.finish();
    body->eraseFromParent();
    return end;
}

}  // namespace lanewise::compiler
