#include "compiler/wgsl/numbers/float_bits.hpp"
#include "compiler/wgsl/numbers/rewrite.hpp"
#include "compiler/wgsl/numbers/steps.hpp"
#include "compiler/wgsl/refusal.hpp"
#include "message/message.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace lanewise::compiler::wgsl {

namespace {

namespace id = llvm::Intrinsic;
using llvm::Instruction;
using llvm::Value;

bool is_narrow(const Value* value) { return value->getType()->is16bitFPTy(); }
bool is_wide(const Value* value) {
    return value->getType()->isFloatingPointTy() && value->getType()->getScalarSizeInBits() > 32;
}

bool touches(const Instruction& instruction, bool (*is_format)(const Value*)) {
    return !llvm::isa<llvm::BitCastInst, llvm::PHINode, llvm::SelectInst>(instruction) &&
           (is_format(&instruction) || llvm::any_of(instruction.operand_values(), is_format));
}

/// As in the names of library/formats.hpp. Null for a `long double`.
const char* name_of(const llvm::Type* type) {
    if (type->isHalfTy()) return "half";
    if (type->isBFloatTy()) return "bfloat";
    if (type->isFloatTy()) return "float";
    return type->isDoubleTy() ? "double" : nullptr;
}

/// The value before any widening.
Value* narrowest(Value* value) {
    const auto* widening = llvm::dyn_cast<llvm::FPExtInst>(value);
    return widening != nullptr ? narrowest(widening->getOperand(0)) : value;
}

Value* convert(Builder& builder, Value* value, llvm::Type* to) {
    llvm::Type* from = value->getType();
    if (from == to) return value;
    if (name_of(from) == nullptr || name_of(to) == nullptr) return nullptr;
    Value* bits = builder.bits_of(value);
    if (is_narrow(value)) {
        bits = builder.CreateZExt(bits, builder.getInt32Ty());
        Value* wide = from->isHalfTy() ? builder.built_in("unpack2x16float.u32", builder.getFloatTy(), bits)
                                       : builder.CreateBitCast(builder.CreateShl(bits, 16), builder.getFloatTy());
        return convert(builder, wide, to);
    }
    const std::string function = text("wgsl.library.{}_from_{}", name_of(to), name_of(from));
    return builder.CreateBitCast(builder.pure_call(function, builder.getIntNTy(to->getScalarSizeInBits()), bits), to);
}

/// Magnitudes with their signs order as the floats do.
Value* compare_bits(Builder& builder, const llvm::FCmpInst& comparison) {
    Value* unordered = builder.getFalse();
    Parts keys;
    for (Value* operand : comparison.operands()) {
        Value* size = magnitude(builder, operand);
        unordered = builder.CreateOr(unordered, is_in_class(builder, operand, llvm::fcNan));
        keys.push_back(builder.negate_if(builder.CreateIsNeg(builder.bits_of(operand)), size));
    }
    // A predicate is the set of the outcomes for which it holds.
    const auto holds = [&](llvm::CmpInst::Predicate outcome) {
        return builder.getInt1((comparison.getPredicate() & outcome) != 0);
    };
    Value* result = builder.CreateSelect(builder.CreateICmpSLT(keys[0], keys[1]), holds(llvm::CmpInst::FCMP_OLT),
                                         holds(llvm::CmpInst::FCMP_OGT));
    result = builder.CreateSelect(builder.CreateICmpEQ(keys[0], keys[1]), holds(llvm::CmpInst::FCMP_OEQ), result);
    return builder.CreateSelect(unordered, holds(llvm::CmpInst::FCMP_UNO), result);
}

/// The same operation on floats. One rounding more changes nothing, since a float has over twice the precision.
Value* promote(Builder& builder, Instruction& instruction) {
    llvm::Type* real = builder.getFloatTy();
    auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
    const bool is_plain = instruction.isBinaryOp() || instruction.isCast() || llvm::isa<llvm::CmpInst>(instruction);
    if (instruction.getType()->isStructTy() || (call == nullptr && !is_plain)) return nullptr;
    Parts operands;
    for (Value* operand : call != nullptr ? call->args() : instruction.operands()) {
        operands.push_back(is_narrow(operand) ? convert(builder, operand, real) : operand);
    }
    llvm::Type* type = is_narrow(&instruction) ? real : instruction.getType();
    if (call != nullptr) {
        return convert(builder, builder.CreateIntrinsic(type, call->getIntrinsicID(), operands), call->getType());
    }
    Instruction* copy = instruction.clone();
    copy->mutateType(type);
    for (unsigned index = 0; index < operands.size(); ++index) copy->setOperand(index, operands[index]);
    return convert(builder, builder.Insert(copy), instruction.getType());
}

/// LLVM computes in 16 bits what is exact there. Widening the operands again spares us the rounding.
Value* widen_operands(Builder& builder, const llvm::FPExtInst& widening) {
    auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(widening.getOperand(0));
    if (call == nullptr || !is_narrow(call) || !widening.getType()->isFloatTy()) return nullptr;
    const id::ID exact[] = {id::ceil,   id::copysign,  id::fabs, id::floor, id::maxnum,
                            id::minnum, id::nearbyint, id::rint, id::round, id::trunc};
    if (!llvm::is_contained(exact, call->getIntrinsicID())) return nullptr;
    Parts operands;
    for (Value* operand : call->args()) operands.push_back(builder.CreateFPExt(operand, widening.getType()));
    return builder.CreateIntrinsic(widening.getType(), call->getIntrinsicID(), operands);
}

/// Drops conversions that undo each other.
Value* skip_conversions(Builder& builder, Instruction& instruction) {
    if (const auto* widening = llvm::dyn_cast<llvm::FPExtInst>(&instruction)) return widen_operands(builder, *widening);
    if (!llvm::isa<llvm::FPTruncInst, llvm::FPToSIInst, llvm::FPToUIInst>(instruction)) return nullptr;
    Value* source = narrowest(instruction.getOperand(0));
    if (source == instruction.getOperand(0)) return nullptr;
    if (llvm::isa<llvm::FPTruncInst>(instruction)) return convert(builder, source, instruction.getType());
    return builder.CreateCast(llvm::cast<llvm::CastInst>(instruction).getOpcode(), source, instruction.getType());
}

Value* lower(Builder& builder, Instruction& instruction) {
    if (!touches(instruction, is_narrow) && !touches(instruction, is_wide)) return nullptr;
    llvm::Type* type = instruction.getType();
    if (instruction.use_empty() && !instruction.mayHaveSideEffects()) return llvm::PoisonValue::get(type);
    Value* first = instruction.getOperand(0);
    if (llvm::isa<llvm::FPExtInst, llvm::FPTruncInst>(instruction)) return convert(builder, first, type);
    if (instruction.getOpcode() == Instruction::FNeg) {
        return builder.CreateBitCast(builder.CreateXor(builder.bits_of(first), sign_bit(first)), type);
    }
    if (const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction)) {
        if (call->getIntrinsicID() == id::fabs) return builder.CreateBitCast(magnitude(builder, first), type);
        if (call->getIntrinsicID() == id::copysign) return copy_sign(builder, first, call->getOperand(1));
        if (type->isDoubleTy() && llvm::is_contained({id::minnum, id::maxnum}, call->getIntrinsicID())) {
            return choose_number(builder, call->getIntrinsicID() == id::minnum, first, call->getOperand(1));
        }
        if (call->getIntrinsicID() == id::is_fpclass && name_of(first->getType()) != nullptr) {
            return is_in_class(builder, first, llvm::cast<llvm::ConstantInt>(call->getOperand(1))->getZExtValue());
        }
    }
    if (touches(instruction, is_narrow)) return promote(builder, instruction);
    const auto* comparison = llvm::dyn_cast<llvm::FCmpInst>(&instruction);
    return comparison != nullptr && first->getType()->isDoubleTy() ? compare_bits(builder, *comparison) : nullptr;
}

const llvm::ConstantFP* literal_in(const llvm::User& user) {
    const auto found = llvm::find_if(user.operand_values(), llvm::IsaPred<llvm::ConstantFP>);
    return found != user.value_op_end() ? llvm::cast<llvm::ConstantFP>(*found) : nullptr;
}

/// An integer becomes a `double` for the sake of what uses it, perhaps after a few choices.
const llvm::User* purpose_of(const llvm::User* user, int steps = 8) {
    const bool passes_on = llvm::isa<llvm::SIToFPInst, llvm::UIToFPInst, llvm::PHINode, llvm::SelectInst>(user);
    return passes_on && steps > 0 && !user->use_empty() ? purpose_of(user->user_back(), steps - 1) : user;
}

/// A guess at how a `double` came into the kernel.
std::string advice_for(const Instruction& instruction) {
    const llvm::User& use = *purpose_of(&instruction);
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&use);
    if (call != nullptr && call->getIntrinsicID() != id::fmuladd) {
        return "give this function only floats, as in std::sqrt(float(n)) or std::pow(x, 2.0f), and call its std:: "
               "form";
    }
    if (const llvm::ConstantFP* literal = literal_in(use); literal != nullptr && literal->getType()->isDoubleTy()) {
        return text("use 'float', and end each literal, such as {} here, in 'f'",
                    literal->getValue().convertToDouble());
    }
    return "use 'float', and end each literal in 'f'";
}

}  // namespace

Result<void> lower_float_formats(llvm::Function& kernel) {
    rewrite(kernel, skip_conversions);
    rewrite(kernel, lower);
    for (const Instruction& instruction : llvm::instructions(kernel)) {
        if (!touches(instruction, is_wide)) continue;
        const auto is_long = [](const Value* value) { return is_wide(value) && !value->getType()->isDoubleTy(); };
        return refuse(instruction,
                      text("this computes in '{}', which WebGPU lacks; {}",
                           touches(instruction, is_long) ? "long double" : "double", advice_for(instruction)));
    }
    return {};
}

}  // namespace lanewise::compiler::wgsl
