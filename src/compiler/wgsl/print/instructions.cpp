// Each instruction as a WGSL expression. Every integer is a u32, and becomes an i32 only for an operation that needs
// it.

#include "compiler/placeholder.hpp"
#include "compiler/wgsl/control/storage_barriers.hpp"
#include "compiler/wgsl/print/values.hpp"

#include <lanewise/detail/placeholders.hpp>

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>

namespace lanewise::compiler::wgsl {

namespace {

using llvm::CmpInst;
using llvm::Instruction;

const char* sign_of(unsigned opcode) {
    switch (opcode) {
        case Instruction::Add:
        case Instruction::FAdd: return "+";
        case Instruction::Sub:
        case Instruction::FSub: return "-";
        case Instruction::Mul:
        case Instruction::FMul: return "*";
        case Instruction::UDiv:
        case Instruction::SDiv:
        case Instruction::FDiv: return "/";
        case Instruction::Shl: return "<<";
        case Instruction::LShr:
        case Instruction::AShr: return ">>";
        case Instruction::And: return "&";
        case Instruction::Or: return "|";
        case Instruction::Xor: return "^";
        default: return "%";
    }
}

const char* sign_of_comparison(CmpInst::Predicate predicate) {
    const llvm::StringRef name = CmpInst::getPredicateName(predicate).take_back(2);
    return llvm::StringSwitch<const char*>(name)
        .Case("eq", "==")
        .Case("lt", "<")
        .Case("le", "<=")
        .Case("gt", ">")
        .Case("ge", ">=")
        .Default("!=");
}

Helper shuffle_helper(const llvm::CallInst& call) {
    switch (static_cast<detail::Shuffle>(llvm::cast<llvm::ConstantInt>(call.getArgOperand(0))->getZExtValue())) {
        case detail::Shuffle::butterfly: return Helper::shuffle_xor;
        case detail::Shuffle::up: return Helper::shuffle_up;
        case detail::Shuffle::down: return Helper::shuffle_down;
        default: return Helper::shuffle;
    }
}

/// The vector itself, where the lanes are all of one and in order.
Expression gather(llvm::ArrayRef<Expression> lanes) {
    const Expression whole{llvm::StringRef(lanes.front().text).rsplit('.').first.str()};
    const bool is_whole = llvm::all_of(llvm::enumerate(lanes), [&](const auto& lane) {
        return lane.value().form == Expression::Form::primary &&
               lane.value().text == component(whole, lane.index()).text;
    });
    return is_whole ? whole : call("vec4u", lanes);
}

bool has_known_types(const Instruction& instruction) {
    const auto is_known = [](const llvm::Value* value) {
        return llvm::isa<llvm::Function>(value) || value->getType()->isVoidTy() ||
               type_name(*value->getType()) != nullptr;
    };
    // The index of an element may be of any width.
    if (llvm::isa<llvm::ExtractElementInst, llvm::InsertElementInst>(instruction)) {
        return is_known(instruction.getOperand(0));
    }
    return is_known(&instruction) && llvm::all_of(instruction.operand_values(), is_known);
}

}  // namespace

Expression Values::definition_of(const Instruction& instruction) {
    if (!has_known_types(instruction)) return give_up(instruction);
    if (const auto* compare = llvm::dyn_cast<CmpInst>(&instruction)) {
        return comparison(*compare, compare->getPredicate());
    }
    if (const auto* cast = llvm::dyn_cast<llvm::CastInst>(&instruction)) return conversion(*cast);
    if (const auto* called = llvm::dyn_cast<llvm::CallInst>(&instruction)) return device_operation(*called);
    if (instruction.getType()->isIntegerTy(1) &&
        (instruction.isBinaryOp() || llvm::isa<llvm::SelectInst>(instruction))) {
        return logic(instruction);
    }
    if (instruction.isBinaryOp()) return arithmetic(instruction);

    const auto* lane = llvm::dyn_cast<llvm::ConstantInt>(instruction.getOperand(instruction.getNumOperands() - 1));
    switch (instruction.getOpcode()) {
        case Instruction::FNeg: return unary("-", operand(instruction, 0));
        case Instruction::Freeze: return operand(instruction, 0);
        case Instruction::Select:
            return call("select", {operand(instruction, 2), operand(instruction, 1), operand(instruction, 0)});
        case Instruction::ExtractElement:
            if (lane == nullptr) break;
            return lane_of(*instruction.getOperand(0), lane->getZExtValue());
        case Instruction::InsertElement: {
            if (lane == nullptr) break;
            std::vector<Expression> lanes;
            lanes.reserve(4);
            for (std::uint64_t index = 0; index < 4; ++index) {
                lanes.push_back(lane->equalsInt(index) ? use_of(*instruction.getOperand(1))
                                                       : lane_of(*instruction.getOperand(0), index));
            }
            return gather(lanes);
        }
        default: break;
    }
    return give_up(instruction);
}

/// Where all the operands are constants, WGSL would compute the result itself, and refuse one that is out of range.
Expression Values::operand(const Instruction& instruction, unsigned index) {
    const llvm::Value& value = *instruction.getOperand(index);
    const bool all_constant = llvm::all_of(instruction.operand_values(), llvm::IsaPred<llvm::Constant>);
    return all_constant ? hidden(llvm::cast<llvm::Constant>(value)) : use_of(value);
}

Expression Values::signed_operand(const Instruction& instruction, unsigned index) {
    const llvm::Value& value = *instruction.getOperand(index);
    if (value.getType()->isIntegerTy(1)) return unary("-", call("i32", use_of(value)));
    const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(&value);
    if (constant == nullptr || constant->isMinValue(true) || constant->isZero() ||
        llvm::all_of(instruction.operand_values(), llvm::IsaPred<llvm::Constant>)) {
        if (constant != nullptr && constant->isZero() && llvm::isa<CmpInst>(instruction)) return {"0i"};
        return call("i32",
                    llvm::isa<llvm::Constant>(value) ? hidden(llvm::cast<llvm::Constant>(value)) : use_of(value));
    }
    return {std::to_string(constant->getSExtValue()) + "i", Expression::Form::unary};
}

Expression Values::arithmetic(const Instruction& instruction) {
    const unsigned opcode = instruction.getOpcode();
    if (opcode == Instruction::SDiv || opcode == Instruction::SRem) {
        const Expression left = signed_operand(instruction, 0);
        const Expression right = signed_operand(instruction, 1);
        return call("u32", opcode == Instruction::SDiv ? binary(left, "/", right)
                                                       : declarations_.use(Helper::signed_remainder, {left, right}));
    }
    const auto* constant = llvm::dyn_cast<llvm::Constant>(instruction.getOperand(1));
    if (opcode == Instruction::Xor && constant != nullptr && constant->isAllOnesValue()) {
        return unary("~", operand(instruction, 0));
    }
    const auto* number = llvm::dyn_cast_if_present<llvm::ConstantInt>(constant);
    if (opcode == Instruction::Add && number != nullptr && number->isNegative()) {
        return binary(operand(instruction, 0), "-", word((-number->getValue()).getZExtValue()));
    }
    // A driver folds a constant term into an address, and may not know enough of the bits to do so with an `|`.
    if (opcode == Instruction::Or && number != nullptr &&
        llvm::haveNoCommonBitsSet(instruction.getOperand(0), number,
                                  llvm::SimplifyQuery(instruction.getDataLayout()))) {
        return binary(operand(instruction, 0), "+", operand(instruction, 1));
    }
    const bool divides = instruction.isIntDivRem() || opcode == Instruction::FDiv || opcode == Instruction::FRem;
    const bool by_zero =
        divides && constant != nullptr && (constant->isZeroValue() || llvm::isa<llvm::UndefValue>(constant));
    const bool too_far = instruction.isShift() && number != nullptr && number->getZExtValue() >= 32;
    const Expression right = by_zero || too_far ? hidden(*constant) : operand(instruction, 1);
    if (opcode == Instruction::AShr) return call("u32", binary(signed_operand(instruction, 0), ">>", right));
    return binary(operand(instruction, 0), sign_of(opcode), right);
}

/// `&&` and `||` are branches to WGSL's uniformity analysis, and to some drivers.
Expression Values::logic(const Instruction& instruction) {
    namespace patterns = llvm::PatternMatch;
    const llvm::Value* first = nullptr;
    const llvm::Value* second = nullptr;
    if (patterns::match(&instruction, patterns::m_Not(patterns::m_Value(first)))) return negation_of(*first);
    if (patterns::match(&instruction, patterns::m_LogicalAnd(patterns::m_Value(first), patterns::m_Value(second)))) {
        return binary(use_of(*first), "&", use_of(*second));
    }
    if (patterns::match(&instruction, patterns::m_LogicalOr(patterns::m_Value(first), patterns::m_Value(second)))) {
        return binary(use_of(*first), "|", use_of(*second));
    }
    const Expression left = operand(instruction, 0);
    switch (instruction.getOpcode()) {
        case Instruction::Select: return call("select", {operand(instruction, 2), operand(instruction, 1), left});
        case Instruction::Xor:
        case Instruction::Add:
        case Instruction::Sub: return binary(left, "!=", operand(instruction, 1));
        case Instruction::Mul: return binary(left, "&", operand(instruction, 1));
        default: return give_up(instruction);
    }
}

Expression Values::comparison(const CmpInst& compare, CmpInst::Predicate predicate) {
    if (CmpInst::isFPPredicate(predicate)) return float_comparison(compare, predicate);
    const bool orders_truths = compare.getOperand(0)->getType()->isIntegerTy(1) && !compare.isEquality();
    const auto side = [&](unsigned index) {
        if (CmpInst::isSigned(predicate)) return signed_operand(compare, index);
        return orders_truths ? call("u32", operand(compare, index)) : operand(compare, index);
    };
    const Expression left = side(0);
    return binary(left, sign_of_comparison(predicate), side(1));
}

/// WGSL's compilers disagree on `!=` with a NaN, and agree that the other comparisons are then false.
Expression Values::float_comparison(const CmpInst& compare, CmpInst::Predicate predicate) {
    if (predicate == CmpInst::FCMP_FALSE) return {"false"};
    if (predicate != CmpInst::FCMP_UNO &&
        (predicate == CmpInst::FCMP_ORD || predicate == CmpInst::FCMP_TRUE || CmpInst::isUnordered(predicate))) {
        return unary("!", float_comparison(compare, CmpInst::getInversePredicate(predicate)));
    }
    const Expression left = operand(compare, 0);
    const Expression right = operand(compare, 1);
    if (predicate == CmpInst::FCMP_ONE) return binary(binary(left, "<", right), "|", binary(left, ">", right));
    if (predicate != CmpInst::FCMP_UNO) return binary(left, sign_of_comparison(predicate), right);
    Expression first = declarations_.use(Helper::is_nan, left);
    const auto* constant = llvm::dyn_cast<llvm::ConstantFP>(compare.getOperand(1));
    if (constant != nullptr && !constant->isNaN()) return first;
    return binary(first, "|", declarations_.use(Helper::is_nan, right));
}

Expression Values::conversion(const llvm::CastInst& cast) {
    const char* type = type_name(*cast.getType());
    const bool to_truth = cast.getType()->isIntegerTy(1);
    switch (cast.getOpcode()) {
        case Instruction::Trunc: return binary(binary(operand(cast, 0), "&", word(1)), "!=", word(0));
        case Instruction::ZExt:
        case Instruction::UIToFP: return call(type, operand(cast, 0));
        case Instruction::SExt:
        case Instruction::SIToFP: return call(type, signed_operand(cast, 0));
        case Instruction::FPToUI: return call(type, to_truth ? call("u32", operand(cast, 0)) : operand(cast, 0));
        case Instruction::FPToSI: return call(type, call("i32", operand(cast, 0)));
        case Instruction::BitCast: return call(std::string("bitcast<") + type + ">", operand(cast, 0));
        default: return give_up(cast);
    }
}

Expression Values::device_operation(const llvm::CallInst& called) {
    const auto argument = [&](unsigned index) { return use_of(*called.getArgOperand(index)); };
    if (const std::optional<WordCall> access = word_call_of(called)) {
        std::vector<Expression> operands;
        for (unsigned index = 1; index < called.arg_size(); ++index) operands.push_back(argument(index));
        return declarations_.access(*access, operands);
    }
    llvm::StringRef name = called.getCalledOperand()->getName();
    if (name.consume_front("wgsl.builtin.")) return built_in(called, name);
    if (name == "wgsl.ballot") return declarations_.use(Helper::ballot, argument(0));

    switch (placeholder_of(called).value_or(Placeholder::view)) {
        case Placeholder::local_id: return {"local_id"};
        case Placeholder::group_id: return {"group_id"};
        case Placeholder::subgroup_size: return declarations_.subgroup_size();
        case Placeholder::report: return declarations_.report(argument(0));
        case Placeholder::shuffle: return declarations_.use(shuffle_helper(called), {argument(1), argument(2)});
        case Placeholder::barrier:
        case Placeholder::subgroup_barrier:
            return {is_storage_barrier(called) ? "storageBarrier(); workgroupBarrier()" : "workgroupBarrier()"};
        default: return give_up(called);
    }
}

Expression Values::built_in(const llvm::CallInst& called, llvm::StringRef name) {
    const auto [function, type] = name.split('.');
    const bool is_signed = type == "i32";
    std::vector<Expression> arguments;
    for (unsigned index = 0; index < called.arg_size(); ++index) {
        const bool is_position = function == "extractBits" && index > 0;
        const bool is_integer = called.getArgOperand(index)->getType()->isIntegerTy(32);
        arguments.push_back(is_signed && is_integer && !is_position ? signed_operand(called, index)
                                                                    : operand(called, index));
    }
    const Expression result = call(function, arguments);
    if (function == "unpack2x16float") return component(result, 0);
    const bool gives_signed = called.getType()->isIntegerTy(32) && (is_signed || function == "dot4I8Packed");
    return gives_signed ? call("u32", result) : result;
}

Expression Values::give_up(const Instruction& instruction) {
    if (inexpressible_ == nullptr) inexpressible_ = &instruction;
    return {"?"};
}

}  // namespace lanewise::compiler::wgsl
