#include "compiler/extract/half_conversions.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace lanewise::compiler {

void use_half_type(llvm::Function& function) {
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
        auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
        if (call == nullptr) continue;
        const bool widens = call->getIntrinsicID() == llvm::Intrinsic::convert_from_fp16;
        if (!widens && call->getIntrinsicID() != llvm::Intrinsic::convert_to_fp16) continue;
        llvm::IRBuilder<> builder(call);
        llvm::Value* input = call->getArgOperand(0);
        llvm::Type* half = builder.getHalfTy();
        call->replaceAllUsesWith(widens ? builder.CreateFPExt(builder.CreateBitCast(input, half), call->getType())
                                        : builder.CreateBitCast(builder.CreateFPTrunc(input, half), call->getType()));
        call->eraseFromParent();
    }
}

}  // namespace lanewise::compiler
