#include "compiler/cpu/arithmetic.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

namespace lanewise::compiler::cpu {

namespace {

constexpr std::uint32_t float_infinity = 0x7F80'0000;
constexpr std::uint32_t float_quiet_bit = 0x40'0000;
constexpr std::uint32_t half_infinity = 0x7C00;
constexpr std::uint32_t half_quiet_bit = 0x200;
constexpr std::uint32_t half_smallest_normal = 0x400;
constexpr std::uint32_t half_sign = 0x8000;
/// How many more bits of fraction a float has.
constexpr std::uint32_t extra_bits = 13;
/// The difference of the exponents' biases, in a float's exponent field.
constexpr std::uint32_t rebias = (127 - 15) << 23;

/// Builds on 32-bit words, or on vectors of them, in the shape of one conversion.
class HalfConversion {
public:
    explicit HalfConversion(llvm::Instruction& conversion)
        : builder_(&conversion),
          input_(conversion.getOperand(0)),
          words_(input_->getType()->getWithNewType(builder_.getInt32Ty())),
          floats_(words_->getWithNewType(builder_.getFloatTy())),
          shorts_(words_->getWithNewType(builder_.getInt16Ty())) {}

    llvm::Value* widen() {
        llvm::Value* bits = builder_.CreateZExt(builder_.CreateBitCast(input_, shorts_), words_);
        llvm::Value* magnitude = builder_.CreateAnd(bits, half_sign - 1);
        llvm::Value* shifted = builder_.CreateShl(magnitude, extra_bits);
        llvm::Value* subnormal = builder_.CreateFMul(builder_.CreateSIToFP(magnitude, floats_), number(0x1p-24));
        llvm::Value* result = builder_.CreateOr(shifted, float_infinity | float_quiet_bit);
        result = if_below(magnitude, half_infinity + 1, word(float_infinity), result);
        result = if_below(magnitude, half_infinity, builder_.CreateAdd(shifted, word(rebias)), result);
        result = if_below(magnitude, half_smallest_normal, builder_.CreateBitCast(subnormal, words_), result);
        llvm::Value* sign = builder_.CreateShl(builder_.CreateAnd(bits, half_sign), 16);
        return builder_.CreateBitCast(builder_.CreateOr(result, sign), floats_);
    }

    llvm::Value* narrow() {
        llvm::Value* bits = builder_.CreateBitCast(input_, words_);
        llvm::Value* magnitude = builder_.CreateAnd(bits, 0x7FFF'FFFF);
        llvm::Value* kept = builder_.CreateLShr(magnitude, extra_bits);
        // Adding just under a half, and the last bit kept, rounds to the nearest with ties to even.
        llvm::Value* rounding = builder_.CreateAdd(builder_.CreateAnd(kept, 1), word((1U << (extra_bits - 1)) - 1));
        llvm::Value* rounded = builder_.CreateAdd(builder_.CreateSub(magnitude, word(rebias)), rounding);
        // The last bit of 0.5 is worth one subnormal half, so this sum rounds as they do.
        llvm::Value* sum = builder_.CreateFAdd(builder_.CreateBitCast(magnitude, floats_), number(0.5));
        llvm::Value* subnormal = builder_.CreateAnd(builder_.CreateBitCast(sum, words_), half_sign - 1);
        llvm::Value* result =
            builder_.CreateOr(builder_.CreateAnd(kept, half_sign - 1), half_infinity | half_quiet_bit);
        result = if_below(magnitude, float_infinity + 1, word(half_infinity), result);
        result = if_below(magnitude, rebias + (half_infinity << extra_bits), builder_.CreateLShr(rounded, extra_bits),
                          result);
        result = if_below(magnitude, rebias + (half_smallest_normal << extra_bits), subnormal, result);
        llvm::Value* sign = builder_.CreateAnd(builder_.CreateLShr(bits, 16), half_sign);
        return builder_.CreateBitCast(builder_.CreateTrunc(builder_.CreateOr(result, sign), shorts_),
                                      words_->getWithNewType(builder_.getHalfTy()));
    }

private:
    [[nodiscard]] llvm::Value* word(std::uint32_t value) const { return llvm::ConstantInt::get(words_, value); }
    [[nodiscard]] llvm::Value* number(double value) const { return llvm::ConstantFP::get(floats_, value); }
    llvm::Value* if_below(llvm::Value* value, std::uint32_t limit, llvm::Value* then, llvm::Value* otherwise) {
        return builder_.CreateSelect(builder_.CreateICmpULT(value, word(limit)), then, otherwise);
    }

    llvm::IRBuilder<> builder_;
    llvm::Value* input_;
    llvm::Type* words_;
    llvm::Type* floats_;
    llvm::Type* shorts_;
};

}  // namespace

void expand_half_conversions(llvm::Function& entry) {
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(entry))) {
        if (!llvm::isa<llvm::FPExtInst, llvm::FPTruncInst>(instruction)) continue;
        const llvm::Type* from = instruction.getOperand(0)->getType()->getScalarType();
        const llvm::Type* to = instruction.getType()->getScalarType();
        if (from->isHalfTy()) {
            llvm::Value* as_float = HalfConversion(instruction).widen();
            instruction.replaceAllUsesWith(
                llvm::IRBuilder<>(&instruction).CreateFPExt(as_float, instruction.getType()));
        } else if (from->isFloatTy() && to->isHalfTy()) {
            instruction.replaceAllUsesWith(HalfConversion(instruction).narrow());
        } else {
            continue;
        }
        instruction.eraseFromParent();
    }
}

}  // namespace lanewise::compiler::cpu
