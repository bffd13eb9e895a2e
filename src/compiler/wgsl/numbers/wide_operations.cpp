#include "compiler/wgsl/numbers/rewrite.hpp"
#include "compiler/wgsl/numbers/steps.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/DivisionByConstantInfo.h>
#include <llvm/Support/KnownBits.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/IntegerDivision.h>

namespace lanewise::compiler::wgsl {

namespace {

namespace id = llvm::Intrinsic;
using llvm::Instruction;
using llvm::Value;

bool is_wide(const Value* value) {
    return value->getType()->isIntegerTy() && value->getType()->getIntegerBitWidth() > 32;
}

Value* low_word(Builder& builder, Value* value) { return builder.CreateTrunc(value, builder.getInt32Ty()); }

/// How many bits the value needs at most, with its sign if it has one.
unsigned bits_needed(Builder& builder, const Value* value, bool is_signed) {
    const llvm::DataLayout& layout = builder.module().getDataLayout();
    return is_signed ? llvm::ComputeMaxSignificantBits(value, layout)
                     : llvm::computeKnownBits(value, layout).countMaxActiveBits();
}

/// Converts the top 32 bits. The lowest of them also stands for all below, so that the result is rounded once.
Value* to_float(Builder& builder, Value* value, bool is_signed) {
    llvm::Type* real = builder.getFloatTy();
    if (bits_needed(builder, value, false) <= 32) return builder.CreateUIToFP(low_word(builder, value), real);
    if (is_signed && bits_needed(builder, value, true) <= 32)
        return builder.CreateSIToFP(low_word(builder, value), real);
    Value* negative = is_signed ? builder.CreateIsNeg(value) : builder.getFalse();
    Value* size = builder.negate_if(negative, value);
    Value* zeros = builder.CreateBinaryIntrinsic(id::ctlz, builder.CreateLShr(size, 32), builder.getFalse());
    Value* excess =
        builder.CreateSub(builder.getInt32(size->getType()->getIntegerBitWidth()), low_word(builder, zeros));
    Value* shift = builder.CreateZExt(excess, size->getType());
    Value* top = builder.CreateLShr(size, shift);
    Value* inexact =
        builder.CreateZExt(builder.CreateICmpNE(builder.CreateShl(top, shift), size), builder.getInt32Ty());
    Value* rounded = builder.CreateUIToFP(builder.CreateOr(low_word(builder, top), inexact), real);

    Value* exponent = builder.CreateBinaryIntrinsic(id::umin, excess, builder.getInt32(127));
    Value* scale = builder.CreateShl(builder.CreateAdd(exponent, builder.getInt32(127)), 23);
    Value* result = builder.CreateFMul(rounded, builder.CreateBitCast(scale, real));
    return builder.CreateSelect(negative, builder.CreateFNeg(result), result);
}

/// From 2^23 on, a float is its significand shifted left.
Value* to_integer(Builder& builder, Value* value, llvm::Type* type) {
    constexpr std::uint32_t first_whole_exponent = 127 + 23;
    Value* bits = builder.bits_of(value);
    Value* exponent = builder.CreateAnd(builder.CreateLShr(bits, 23), 0xFF);
    Value* significand = builder.CreateZExt(builder.CreateOr(builder.CreateAnd(bits, 0x7F'FFFF), 0x80'0000), type);
    Value* shift = builder.CreateZExt(builder.CreateSub(exponent, builder.getInt32(first_whole_exponent)), type);
    Value* large = builder.negate_if(builder.CreateIsNeg(bits), builder.CreateShl(significand, shift));
    Value* small = builder.CreateSExt(builder.CreateFPToSI(value, builder.getInt32Ty()), type);
    return builder.CreateSelect(builder.CreateICmpULT(exponent, builder.getInt32(first_whole_exponent)), small, large);
}

Value* divide_by_constant(Builder& builder, Value* dividend, const llvm::APInt& divisor) {
    if (divisor.isZero()) return integer_like(dividend, 0);
    if (divisor.isPowerOf2()) return builder.CreateLShr(dividend, divisor.logBase2());
    const unsigned bits = divisor.getBitWidth();
    const auto recipe = llvm::UnsignedDivisionByConstantInfo::get(divisor);
    Value* wide = builder.CreateZExt(builder.CreateLShr(dividend, recipe.PreShift), builder.getIntNTy(2 * bits));
    wide = builder.CreateMul(wide, builder.getInt(recipe.Magic.zext(2 * bits)));
    Value* high = builder.CreateTrunc(builder.CreateLShr(wide, bits), dividend->getType());
    if (recipe.IsAdd) high = builder.CreateAdd(builder.CreateLShr(builder.CreateSub(dividend, high), 1), high);
    return builder.CreateLShr(high, recipe.PostShift);
}

Value* divide_words(Builder& builder, unsigned opcode, Value* a, Value* b) {
    Value* dividend = low_word(builder, a);
    return builder.CreateIntCast(builder.CreateNAryOp(opcode, {dividend, low_word(builder, b)}), a->getType(),
                                 opcode == Instruction::SDiv || opcode == Instruction::SRem);
}

/// A loop over the quotient's bits, which operands of one word each go round.
Value* divide_at_run_time(Builder& builder, Value* a, Value* b) {
    Instruction* next = &*builder.GetInsertPoint();
    Instruction* short_end = nullptr;
    Instruction* long_end = nullptr;
    Value* are_short = builder.CreateIsNull(builder.CreateLShr(builder.CreateOr(a, b), 32));
    llvm::SplitBlockAndInsertIfThenElse(are_short, next->getIterator(), &short_end, &long_end);
    auto* division = llvm::BinaryOperator::Create(Instruction::UDiv, a, b, "", long_end->getIterator());
    builder.SetInsertPoint(short_end);
    Value* short_quotient = divide_words(builder, Instruction::UDiv, a, b);
    builder.SetInsertPoint(next);
    llvm::PHINode* quotient = builder.CreatePHI(a->getType(), 2);
    quotient->addIncoming(short_quotient, short_end->getParent());
    quotient->addIncoming(division, long_end->getParent());
    llvm::expandDivision(division);
    return quotient;
}

Value* divide(Builder& builder, const Instruction& division) {
    const unsigned opcode = division.getOpcode();
    const bool is_signed = opcode == Instruction::SDiv || opcode == Instruction::SRem;
    const bool gives_quotient = opcode == Instruction::SDiv || opcode == Instruction::UDiv;
    Value* a = division.getOperand(0);
    Value* b = division.getOperand(1);
    if (bits_needed(builder, a, false) <= 32 && bits_needed(builder, b, false) <= 32) {
        return divide_words(builder, gives_quotient ? Instruction::UDiv : Instruction::URem, a, b);
    }
    // The lowest word divided by -1 does not fit a word.
    if (is_signed && bits_needed(builder, a, true) < 32 && bits_needed(builder, b, true) <= 32) {
        return divide_words(builder, opcode, a, b);
    }
    Value* a_is_negative = is_signed ? builder.CreateIsNeg(a) : builder.getFalse();
    Value* b_is_negative = is_signed ? builder.CreateIsNeg(b) : builder.getFalse();
    a = builder.negate_if(a_is_negative, a);
    b = builder.negate_if(b_is_negative, b);
    const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(b);
    Value* quotient =
        constant != nullptr ? divide_by_constant(builder, a, constant->getValue()) : divide_at_run_time(builder, a, b);
    if (gives_quotient) return builder.negate_if(builder.CreateXor(a_is_negative, b_is_negative), quotient);
    return builder.negate_if(a_is_negative, builder.CreateSub(a, builder.CreateMul(quotient, b)));
}

Value* expand(Builder& builder, Instruction& instruction) {
    if (instruction.isIntDivRem() && is_wide(&instruction)) return divide(builder, instruction);
    if (llvm::isa<llvm::SIToFPInst, llvm::UIToFPInst>(instruction) && is_wide(instruction.getOperand(0))) {
        return to_float(builder, instruction.getOperand(0), llvm::isa<llvm::SIToFPInst>(instruction));
    }
    if (llvm::isa<llvm::FPToSIInst, llvm::FPToUIInst>(instruction) && is_wide(&instruction)) {
        return to_integer(builder, instruction.getOperand(0), instruction.getType());
    }
    return nullptr;
}

}  // namespace

void expand_wide_operations(llvm::Function& kernel) { rewrite(kernel, expand); }

}  // namespace lanewise::compiler::wgsl
