#include "compiler/ptx/entry.hpp"

#include "compiler/placeholder.hpp"
#include "compiler/ptx/address_space.hpp"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace lanewise::compiler::ptx {

namespace {

llvm::Function* declare_kernel(const Kernel& kernel, std::uint32_t threads) {
    llvm::Function& entry = *kernel.entry;
    llvm::LLVMContext& context = entry.getContext();
    auto* function =
        llvm::Function::Create(entry.getFunctionType(), llvm::GlobalValue::ExternalLinkage, "", entry.getParent());
    function->setCallingConv(llvm::CallingConv::PTX_Kernel);
    function->setConvergent();
    function->setDoesNotThrow();
    function->addFnAttr("nvvm.reqntid", std::to_string(threads));
    if (kernel.resident_groups != 0) function->addFnAttr("nvvm.minctasm", std::to_string(kernel.resident_groups));
    if (kernel.cluster_size != 0) function->addFnAttr("nvvm.cluster_dim", std::to_string(kernel.cluster_size) + ",1,1");
    function->addParamAttrs(
        0, llvm::AttrBuilder(context)
               .addByValAttr(llvm::ArrayType::get(llvm::Type::getInt8Ty(context), kernel.argument_bytes))
               .addAlignmentAttr(kernel.argument_alignment)
               .addAttribute(llvm::Attribute::NoAlias)
               .addAttribute(llvm::Attribute::ReadOnly));
    return function;
}

/// A launch that ended before the one ahead of it would let the one behind it overtake both.
void wait_unless_sure(llvm::Function& kernel, llvm::ReturnInst* end) {
    const std::vector<llvm::CallInst*> waits = calls_to(kernel, Placeholder::wait_for_previous_launch);
    if (waits.empty()) return;
    const llvm::DominatorTree dominators(kernel);
    if (llvm::none_of(waits, [&](llvm::CallInst* wait) { return dominators.dominates(wait, end); })) {
        llvm::IRBuilder<>(end).CreateCall(declare(*kernel.getParent(), Placeholder::wait_for_previous_launch));
    }
}

/// The word is in host memory, where not every system has atomics. Threads that race leave one of their faults.
void report(llvm::Function& kernel, ThreadEnd end) {
    llvm::IRBuilder<> builder(end.return_instruction);
    const auto load_header = [&](llvm::Type* type, std::size_t offset) {
        return builder.CreateLoad(type, builder.CreateInBoundsPtrAdd(kernel.getArg(0), builder.getInt64(offset)));
    };
    llvm::MDNode* rare = llvm::MDBuilder(kernel.getContext()).createUnlikelyBranchWeights();
    llvm::Type* wide = builder.getInt64Ty();
    builder.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(builder.CreateIsNotNull(end.site),
                                                           end.return_instruction->getIterator(), false, rare));
    llvm::Value* word = load_header(builder.getPtrTy(global_space), offsetof(detail::LaunchHeader, fault_address));
    llvm::Value* is_first = builder.CreateIsNull(builder.CreateLoad(wide, word, true));
    builder.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(is_first, builder.GetInsertPoint(), false));
    llvm::Value* tag = load_header(builder.getInt32Ty(), offsetof(detail::LaunchHeader, image_tag));
    llvm::Value* high = builder.CreateShl(builder.CreateZExt(tag, wide), 32);
    builder.CreateStore(builder.CreateOr(high, builder.CreateZExt(end.site, wide)), word, true);
}

}  // namespace

LaunchShape build_entry(Kernel& kernel) {
    const LaunchShape shape = choose_launch_shape(kernel);
    const ThreadEnd end = move_into_launch(kernel, *declare_kernel(kernel, shape.threads_per_group), shape);
    wait_unless_sure(*kernel.entry, end.return_instruction);
    report(*kernel.entry, end);
    return shape;
}

}  // namespace lanewise::compiler::ptx
