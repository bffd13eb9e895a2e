#include "compiler/ptx/wide_numbers.hpp"

#include "compiler/location.hpp"
#include "message/message.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

namespace lanewise::compiler::ptx {

namespace {

bool is_wide_float(const llvm::Value* value) {
    return value->getType()->isFPOrFPVectorTy() && value->getType()->getScalarSizeInBits() > 64;
}

bool is_wide_integer(const llvm::Type* type) {
    return type->isIntegerTy() && type->getIntegerBitWidth() > 64 && type->getIntegerBitWidth() <= 128;
}

llvm::Value* negate_if(llvm::IRBuilder<>& builder, llvm::Value* condition, llvm::Value* value) {
    return builder.CreateSelect(
        condition, value->getType()->isIntegerTy() ? builder.CreateNeg(value) : builder.CreateFNeg(value), value);
}

/// Converts the top 64 bits. The lowest of them also stands for all below, so that the result is rounded once.
llvm::Value* to_float(llvm::IRBuilder<>& builder, llvm::Value* value, bool is_signed, llvm::Type* type) {
    llvm::Type* word = builder.getInt64Ty();
    value = builder.CreateIntCast(value, builder.getInt128Ty(), is_signed);
    llvm::Value* negative = is_signed ? builder.CreateIsNeg(value) : builder.getFalse();
    llvm::Value* size = negate_if(builder, negative, value);
    llvm::Value* high = builder.CreateTrunc(builder.CreateLShr(size, 64), word);
    llvm::Value* excess = builder.CreateSub(
        builder.getInt64(64), builder.CreateBinaryIntrinsic(llvm::Intrinsic::ctlz, high, builder.getFalse()));
    llvm::Value* shift = builder.CreateZExt(excess, size->getType());
    llvm::Value* top = builder.CreateLShr(size, shift);
    llvm::Value* inexact = builder.CreateICmpNE(builder.CreateShl(top, shift), size);
    top = builder.CreateOr(builder.CreateTrunc(top, word), builder.CreateZExt(inexact, word));
    llvm::Value* scale = builder.CreateBitCast(builder.CreateShl(builder.CreateAdd(excess, builder.getInt64(1023)), 52),
                                               builder.getDoubleTy());
    return negate_if(builder, negative,
                     builder.CreateFMul(builder.CreateUIToFP(top, type), builder.CreateFPTrunc(scale, type)));
}

/// Both halves of a double's whole part are doubles themselves, so nothing here rounds.
llvm::Value* to_integer(llvm::IRBuilder<>& builder, llvm::Value* value, llvm::Type* type) {
    const auto constant = [&](double number) { return llvm::ConstantFP::get(builder.getDoubleTy(), number); };
    const auto convert = [&](llvm::Value* half) {
        return builder.CreateZExt(builder.CreateFPToUI(half, builder.getInt64Ty()), builder.getInt128Ty());
    };
    value = builder.CreateFPExt(value, builder.getDoubleTy());
    llvm::Value* size = builder.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, value);
    llvm::Value* high =
        builder.CreateUnaryIntrinsic(llvm::Intrinsic::trunc, builder.CreateFMul(size, constant(0x1p-64)));
    llvm::Value* low = builder.CreateFSub(size, builder.CreateFMul(high, constant(0x1p64)));
    llvm::Value* whole = builder.CreateOr(builder.CreateShl(convert(high), 64), convert(low));
    return builder.CreateTrunc(negate_if(builder, builder.CreateFCmpOLT(value, constant(0)), whole), type);
}

}  // namespace

Result<void> refuse_wide_floats(const llvm::Function& kernel) {
    for (const llvm::Instruction& instruction : llvm::instructions(kernel)) {
        if (llvm::isa<llvm::PHINode>(instruction)) continue;
        if (!is_wide_float(&instruction) && llvm::none_of(instruction.operand_values(), is_wide_float)) continue;
        SourceLocation location = user_location(instruction);
        std::string message = text(
            "{}: an NVIDIA GPU has no 'long double'; use 'double', and no literal that ends in L", to_string(location));
        return std::unexpected(Error(ErrorKind::unsupported, std::move(message), std::move(location)));
    }
    return {};
}

void inline_wide_conversions(llvm::Function& kernel) {
    for (llvm::Instruction& cast : llvm::make_early_inc_range(llvm::instructions(kernel))) {
        const bool gives_float =
            llvm::isa<llvm::SIToFPInst, llvm::UIToFPInst>(cast) && is_wide_integer(cast.getOperand(0)->getType());
        const bool gives_integer =
            llvm::isa<llvm::FPToSIInst, llvm::FPToUIInst>(cast) && is_wide_integer(cast.getType());
        if (!gives_float && !gives_integer) continue;
        llvm::IRBuilder<> builder(&cast);
        cast.replaceAllUsesWith(
            gives_float ? to_float(builder, cast.getOperand(0), llvm::isa<llvm::SIToFPInst>(cast), cast.getType())
                        : to_integer(builder, cast.getOperand(0), cast.getType()));
        cast.eraseFromParent();
    }
}

}  // namespace lanewise::compiler::ptx
