#include "compiler/cpu/entry_point.hpp"

#include "compiler/cpu/counted_loop.hpp"
#include "compiler/placeholder.hpp"

#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace lanewise::compiler::cpu {

namespace {

llvm::Function& declare_entry_point(const Kernel& kernel, const Target& target) {
    llvm::LLVMContext& context = kernel.module->getContext();
    llvm::Type* word = llvm::Type::getInt32Ty(context);
    llvm::Type* pointer = llvm::PointerType::getUnqual(context);
    auto* function = llvm::Function::Create(llvm::FunctionType::get(word, {pointer, word, word, pointer}, false),
                                            llvm::GlobalValue::ExternalLinkage,
                                            kernel.entry->getName() + "." + target.name, *kernel.module);
    function->setDoesNotThrow();
    function->setUWTableKind(kernel.entry->getUWTableKind());
    function->addParamAttrs(0, llvm::AttrBuilder(context)
                                   .addAttribute(llvm::Attribute::NoAlias)
                                   .addAttribute(llvm::Attribute::ReadOnly)
                                   .addDereferenceableAttr(kernel.argument_bytes));
    function->addParamAttrs(3, llvm::AttrBuilder(context).addAttribute(llvm::Attribute::NoAlias).addAlignmentAttr(64));
    return *function;
}

/// Keeps the highest reported site in `fault`. A report that nothing follows gives up on the group.
void gather_faults(llvm::Function& function, llvm::AllocaInst& fault, llvm::BasicBlock& next_group) {
    for (llvm::CallInst* report : calls_to(function, Placeholder::report)) {
        llvm::IRBuilder<> builder(report);
        llvm::Value* earlier = builder.CreateLoad(fault.getAllocatedType(), &fault);
        builder.CreateStore(builder.CreateBinaryIntrinsic(llvm::Intrinsic::umax, earlier, report->getArgOperand(0)),
                            &fault);
        if (auto* end = llvm::dyn_cast<llvm::UnreachableInst>(report->getNextNode())) {
            builder.CreateBr(&next_group);
            end->eraseFromParent();
        }
        report->eraseFromParent();
    }
}

}  // namespace

llvm::PHINode& make_entry_point(Kernel& kernel, const Target& target, llvm::MDNode* parallel_accesses) {
    llvm::Function& function = declare_entry_point(kernel, target);
    function.splice(function.end(), kernel.entry);
    kernel.entry->getArg(0)->replaceAllUsesWith(function.getArg(0));
    kernel.entry->eraseFromParent();
    kernel.entry = &function;

    llvm::BasicBlock& prologue = function.getEntryBlock();
    llvm::BasicBlock* body = prologue.getSingleSuccessor();
    prologue.getTerminator()->eraseFromParent();
    const auto add_block = [&](const char* name) {
        return llvm::BasicBlock::Create(function.getContext(), name, &function);
    };
    llvm::BasicBlock* next = add_block("next");
    for (llvm::BasicBlock& block : function) {
        if (!llvm::isa_and_present<llvm::ReturnInst>(block.getTerminator())) continue;
        block.getTerminator()->eraseFromParent();
        llvm::BranchInst::Create(next, &block);
    }

    llvm::IRBuilder<> builder(&prologue);
    llvm::AllocaInst* fault = builder.CreateAlloca(builder.getInt32Ty(), nullptr, "fault");
    builder.CreateStore(builder.getInt32(0), fault);
    // A 64-bit counter lets addresses advance with it, with no check that it wraps.
    llvm::Value* first = builder.CreateZExt(function.getArg(1), builder.getInt64Ty());
    llvm::Value* last = builder.CreateZExt(function.getArg(2), builder.getInt64Ty());
    llvm::BasicBlock* start = add_block("start");
    llvm::BasicBlock* finish = add_block("finish");
    builder.CreateCondBr(builder.CreateICmpULT(first, last), start, finish);

    builder.SetInsertPoint(start);
    const CountedLoop loop(builder, first, last);
    llvm::Value* id = builder.CreateTrunc(loop.counter(), builder.getInt32Ty(), "id", true);
    builder.CreateBr(body);
    builder.SetInsertPoint(next);
    loop.close(builder, parallel_accesses);
    builder.CreateBr(finish);
    builder.SetInsertPoint(finish);
    builder.CreateRet(builder.CreateLoad(builder.getInt32Ty(), fault));

    for (llvm::CallInst* call : calls_to(function, Placeholder::group_id)) {
        call->replaceAllUsesWith(id);
        call->eraseFromParent();
    }
    for (llvm::User* user : id->users()) {
        if (llvm::isa<llvm::ZExtInst>(user) && user->getType()->isIntegerTy(64))
            user->replaceAllUsesWith(loop.counter());
    }
    gather_faults(function, *fault, *next);
    llvm::DominatorTree dominators(function);
    llvm::PromoteMemToReg({fault}, dominators);
    return *loop.counter();
}

}  // namespace lanewise::compiler::cpu
