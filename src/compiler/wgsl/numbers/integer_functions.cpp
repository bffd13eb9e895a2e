#include "compiler/placeholder.hpp"
#include "compiler/wgsl/numbers/rewrite.hpp"
#include "compiler/wgsl/numbers/steps.hpp"

#include <llvm/IR/IntrinsicInst.h>

namespace lanewise::compiler::wgsl {

namespace {

namespace id = llvm::Intrinsic;
using llvm::APInt;
using llvm::Value;

unsigned bits_in(const Value* value) { return value->getType()->getIntegerBitWidth(); }

/// A built-in of each 32-bit word of `value`, lowest first.
Parts on_words(Builder& builder, const char* name, Value* value) {
    Parts results;
    for (unsigned at = 0; at < bits_in(value); at += 32) {
        Value* word = builder.CreateZExtOrTrunc(builder.CreateLShr(value, at), builder.getInt32Ty());
        results.push_back(builder.built_in(name, word->getType(), word));
    }
    return results;
}

Value* pad_to_words(Builder& builder, Value* value) {
    return builder.CreateZExt(value, builder.getIntNTy(llvm::alignTo(bits_in(value), 32)));
}

/// The length of a run of zeros that crosses words, from its length in each.
Value* join_runs(Builder& builder, llvm::ArrayRef<Value*> counts) {
    if (counts.size() == 1) return counts[0];
    Value* longer = builder.CreateAdd(join_runs(builder, counts.drop_front()), builder.getInt32(32));
    return builder.CreateSelect(builder.CreateICmpEQ(counts[0], builder.getInt32(32)), longer, counts[0]);
}

Value* count_bits(Builder& builder, id::ID intrinsic, Value* value) {
    const unsigned padding = -bits_in(value) % 32;
    if (intrinsic == id::ctlz) {
        const Parts counts(llvm::reverse(on_words(builder, "countLeadingZeros.u32", value)));
        return builder.CreateSub(join_runs(builder, counts), builder.getInt32(padding));
    }
    if (intrinsic == id::cttz) {
        Value* padded = pad_to_words(builder, value);
        padded = builder.CreateOr(padded, APInt::getHighBitsSet(bits_in(padded), padding));
        return join_runs(builder, on_words(builder, "countTrailingZeros.u32", padded));
    }
    Value* sum = builder.getInt32(0);
    for (Value* count : on_words(builder, "countOneBits.u32", value)) sum = builder.CreateAdd(sum, count);
    return sum;
}

/// The first piece is the highest.
Value* concatenate(Builder& builder, const Parts& pieces) {
    const unsigned each = bits_in(pieces[0]);
    unsigned at = each * pieces.size();
    Value* whole = builder.getIntN(at, 0);
    for (Value* piece : pieces) {
        at -= each;
        whole = builder.CreateOr(whole, builder.CreateShl(builder.CreateZExt(piece, whole->getType()), at));
    }
    return whole;
}

Value* swap_bytes(Builder& builder, Value* value) {
    Parts bytes;
    for (unsigned at = 0; at < bits_in(value); at += 8) {
        bytes.push_back(builder.CreateTrunc(builder.CreateLShr(value, at), builder.getInt8Ty()));
    }
    return concatenate(builder, bytes);
}

Value* funnel_shift(Builder& builder, bool is_left, Value* high, Value* low, Value* amount) {
    const unsigned bits = bits_in(high);
    if (bits == 1) return is_left ? high : low;
    amount = llvm::isPowerOf2_32(bits) ? builder.CreateAnd(amount, bits - 1)
                                       : builder.CreateURem(amount, integer_like(amount, bits));
    if (const auto* known = llvm::dyn_cast<llvm::ConstantInt>(amount); known != nullptr && !known->isZero()) {
        const std::uint64_t left = is_left ? known->getZExtValue() : bits - known->getZExtValue();
        return builder.CreateOr(builder.CreateShl(high, left), builder.CreateLShr(low, bits - left));
    }
    // The other side moves in two steps, since no shift may be by the whole width.
    Value* rest = builder.CreateSub(integer_like(amount, bits - 1), amount);
    Value* upper = is_left ? builder.CreateShl(high, amount) : builder.CreateShl(builder.CreateShl(high, 1), rest);
    Value* lower = is_left ? builder.CreateLShr(builder.CreateLShr(low, 1), rest) : builder.CreateLShr(low, amount);
    return builder.CreateOr(upper, lower);
}

/// Whether `result`, which has wrapped, is not the true result.
Value* overflows(Builder& builder, const llvm::BinaryOpIntrinsic& call, Value* result) {
    Value* a = call.getLHS();
    Value* b = call.getRHS();
    if (call.getBinaryOp() == llvm::Instruction::Mul) {
        const auto widen = [&](Value* value) {
            return builder.CreateIntCast(value, builder.getIntNTy(2 * bits_in(a)), call.isSigned());
        };
        Value* wide = widen(a);
        wide = builder.CreateMul(wide, widen(b));
        return builder.CreateICmpNE(wide, widen(result));
    }
    const bool adds = call.getBinaryOp() == llvm::Instruction::Add;
    if (!call.isSigned()) return builder.CreateICmpULT(adds ? result : a, b);
    Value* should_fall = adds ? builder.CreateIsNeg(b) : builder.CreateICmpSGT(b, integer_like(b, 0));
    return builder.CreateXor(should_fall, builder.CreateICmpSLT(result, a));
}

Value* saturate(Builder& builder, const llvm::SaturatingInst& call) {
    const unsigned bits = bits_in(&call);
    Value* result = builder.CreateBinOp(call.getBinaryOp(), call.getLHS(), call.getRHS());
    Value* limit =
        builder.getInt(call.getBinaryOp() == llvm::Instruction::Add ? APInt::getAllOnes(bits) : APInt(bits, 0));
    if (call.isSigned()) limit = builder.CreateXor(builder.CreateAShr(result, bits - 1), APInt::getSignMask(bits));
    return builder.CreateSelect(overflows(builder, call, result), limit, result);
}

Value* choose(Builder& builder, const llvm::MinMaxIntrinsic& call) {
    Value* a = call.getLHS();
    Value* b = call.getRHS();
    if (bits_in(a) != 32) return builder.CreateSelect(builder.CreateICmp(call.getPredicate(), a, b), a, b);
    const llvm::StringRef name = llvm::ICmpInst::isLT(call.getPredicate()) ? "min" : "max";
    return builder.built_in(name + (call.isSigned() ? ".i32" : ".u32"), a->getType(), {a, b});
}

Value* compare_three_ways(Builder& builder, const llvm::CmpIntrinsic& call) {
    const auto holds = [&](llvm::CmpInst::Predicate predicate) {
        return builder.CreateZExt(builder.CreateICmp(predicate, call.getLHS(), call.getRHS()), call.getType());
    };
    Value* greater = holds(call.getGTPredicate());
    return builder.CreateSub(greater, holds(call.getLTPredicate()));
}

Value* lower_intrinsic(Builder& builder, llvm::IntrinsicInst& call) {
    if (const auto* choice = llvm::dyn_cast<llvm::MinMaxIntrinsic>(&call)) return choose(builder, *choice);
    if (const auto* order = llvm::dyn_cast<llvm::CmpIntrinsic>(&call)) return compare_three_ways(builder, *order);
    if (const auto* limited = llvm::dyn_cast<llvm::SaturatingInst>(&call)) return saturate(builder, *limited);
    Value* first = call.getOperand(0);
    switch (const id::ID intrinsic = call.getIntrinsicID()) {
        case id::abs: return builder.negate_if(builder.CreateIsNeg(first), first);
        case id::ctlz:
        case id::ctpop:
        case id::cttz: return builder.CreateZExtOrTrunc(count_bits(builder, intrinsic, first), call.getType());
        case id::bswap: return swap_bytes(builder, first);
        case id::bitreverse: {
            Value* reversed = concatenate(builder, on_words(builder, "reverseBits.u32", first));
            return builder.CreateTrunc(builder.CreateLShr(reversed, bits_in(reversed) - bits_in(first)),
                                       call.getType());
        }
        case id::fshl:
        case id::fshr:
            return funnel_shift(builder, intrinsic == id::fshl, first, call.getOperand(1), call.getOperand(2));
        default: return nullptr;
    }
}

Value* lower(Builder& builder, llvm::Instruction& instruction) {
    const std::optional<Placeholder> placeholder = placeholder_of(instruction);
    if (placeholder == Placeholder::dot4_i8 || placeholder == Placeholder::dot4_u8) {
        return builder.built_in(placeholder == Placeholder::dot4_i8 ? "dot4I8Packed.u32" : "dot4U8Packed.u32",
                                instruction.getType(), {instruction.getOperand(0), instruction.getOperand(1)});
    }
    if (const auto* field = llvm::dyn_cast<llvm::ExtractValueInst>(&instruction)) {
        const auto* call = llvm::dyn_cast<llvm::WithOverflowInst>(field->getAggregateOperand());
        if (call == nullptr) return nullptr;
        Value* result = builder.CreateBinOp(call->getBinaryOp(), call->getLHS(), call->getRHS());
        return field->getIndices()[0] == 0 ? result : overflows(builder, *call, result);
    }
    if (llvm::isa<llvm::WithOverflowInst>(instruction) && instruction.use_empty()) {
        return llvm::PoisonValue::get(instruction.getType());
    }
    auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
    return call != nullptr ? lower_intrinsic(builder, *call) : nullptr;
}

}  // namespace

void lower_integer_functions(llvm::Function& kernel) { rewrite(kernel, lower); }

}  // namespace lanewise::compiler::wgsl
