#include "compiler/extract/host_floats.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include <numbers>

namespace lanewise::compiler {

namespace {

/// Null where the call stays.
llvm::Value* replacement_for(llvm::IntrinsicInst& call) {
    using namespace llvm::PatternMatch;
    llvm::IRBuilder<> builder(&call);
    llvm::Type* type = call.getType();
    llvm::Value* narrow = nullptr;
    switch (call.getIntrinsicID()) {
        case llvm::Intrinsic::convert_from_fp16:
            return builder.CreateFPExt(builder.CreateBitCast(call.getArgOperand(0), builder.getHalfTy()), type);
        case llvm::Intrinsic::convert_to_fp16:
            return builder.CreateBitCast(builder.CreateFPTrunc(call.getArgOperand(0), builder.getHalfTy()), type);
        case llvm::Intrinsic::round:
        case llvm::Intrinsic::trunc:
            if (!match(call.getArgOperand(0), m_FPExt(m_Value(narrow))) || !narrow->getType()->isFloatTy())
                return nullptr;
            return builder.CreateFPExt(builder.CreateUnaryIntrinsic(call.getIntrinsicID(), narrow), type);
        case llvm::Intrinsic::atan2:
            // How <complex> spells pi. LLVM does not fold it.
            if (!match(call.getArgOperand(0), m_PosZeroFP()) || !match(call.getArgOperand(1), m_NegZeroFP()))
                return nullptr;
            return type->isDoubleTy() ? llvm::ConstantFP::get(type, std::numbers::pi) : nullptr;
        default: return nullptr;
    }
}

}  // namespace

void normalise_floats(llvm::Function& function) {
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
        auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
        llvm::Value* replacement = call != nullptr ? replacement_for(*call) : nullptr;
        if (replacement == nullptr) continue;
        call->replaceAllUsesWith(replacement);
        call->eraseFromParent();
    }
}

}  // namespace lanewise::compiler
