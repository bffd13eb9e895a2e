#pragma once
// Operations on the bits of an IEEE 754 float of any size. No driver can assume infinities and NaNs out of these.

#include "compiler/wgsl/numbers/rewrite.hpp"

#include <llvm/ADT/FloatingPointMode.h>

namespace lanewise::compiler::wgsl {

inline llvm::APInt sign_bit(const llvm::Value* value) {
    return llvm::APInt::getSignMask(value->getType()->getScalarSizeInBits());
}

/// An integer: the bits without the sign.
inline llvm::Value* magnitude(Builder& builder, llvm::Value* value) {
    return builder.CreateAnd(builder.bits_of(value), ~sign_bit(value));
}

inline llvm::Value* copy_sign(Builder& builder, llvm::Value* value, llvm::Value* sign) {
    llvm::Value* size = magnitude(builder, value);
    return builder.CreateBitCast(builder.CreateOr(size, builder.CreateAnd(builder.bits_of(sign), sign_bit(sign))),
                                 value->getType());
}

/// `classes` is a set of llvm::FPClassTest.
inline llvm::Value* is_in_class(Builder& builder, llvm::Value* value, unsigned classes) {
    const llvm::fltSemantics& format = value->getType()->getFltSemantics();
    const llvm::APInt sign = sign_bit(value);
    const llvm::APInt infinity = llvm::APFloat::getInf(format).bitcastToAPInt();
    // Each class is a range of magnitudes, which ends where the next starts.
    const std::pair<llvm::FPClassTest, llvm::APInt> starts[] = {
        {llvm::fcZero, llvm::APInt(sign.getBitWidth(), 0)},
        {llvm::fcSubnormal, llvm::APInt(sign.getBitWidth(), 1)},
        {llvm::fcNormal, llvm::APFloat::getSmallestNormalized(format).bitcastToAPInt()},
        {llvm::fcInf, infinity},
        {llvm::fcSNan, infinity + 1},
        {llvm::fcQNan, llvm::APFloat::getQNaN(format).bitcastToAPInt()},
        {llvm::fcNone, sign},
    };
    const auto is_among = [&, size = magnitude(builder, value)](unsigned wanted) {
        llvm::Value* found = builder.getFalse();
        for (const auto* first = starts; first->first != llvm::fcNone; ++first) {
            if ((wanted & first->first) == 0) continue;
            const auto* last = first;
            while ((wanted & last[1].first) != 0) ++last;
            llvm::Value* above = builder.CreateICmpUGE(size, builder.getInt(first->second));
            llvm::Value* below = builder.CreateICmpULT(size, builder.getInt(last[1].second));
            found = builder.CreateOr(found, builder.CreateAnd(above, below));
            first = last;
        }
        return found;
    };
    const auto tested = static_cast<llvm::FPClassTest>(classes);
    if (llvm::fneg(tested) == tested) return is_among(tested);
    llvm::Value* if_negative = is_among(tested & ~llvm::fcPositive);
    llvm::Value* if_positive = is_among(tested & ~llvm::fcNegative);
    return builder.CreateSelect(builder.CreateIsNeg(builder.bits_of(value)), if_negative, if_positive);
}

/// `fmin` or `fmax`, where a NaN gives way to the other operand. WGSL's own do not keep that on every driver.
inline llvm::Value* choose_number(Builder& builder, bool is_lowest, llvm::Value* a, llvm::Value* b) {
    if (llvm::isa<llvm::Constant>(b)) std::swap(a, b);
    llvm::Value* b_wins = is_lowest ? builder.CreateFCmpOLT(b, a) : builder.CreateFCmpOGT(b, a);
    return builder.CreateSelect(builder.CreateOr(b_wins, is_in_class(builder, a, llvm::fcNan)), b, a);
}

}  // namespace lanewise::compiler::wgsl
