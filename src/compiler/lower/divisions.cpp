#include "compiler/lower/divisions.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

namespace lanewise::compiler {

namespace {

void make_safe(llvm::Instruction& division) {
    using namespace llvm::PatternMatch;
    const bool is_signed =
        division.getOpcode() == llvm::Instruction::SDiv || division.getOpcode() == llvm::Instruction::SRem;
    const llvm::APInt* constant = nullptr;
    if (match(division.getOperand(1), m_APInt(constant)) && !constant->isZero() &&
        !(is_signed && constant->isAllOnes()))
        return;

    llvm::IRBuilder<> builder(&division);
    llvm::Type* type = division.getType();
    llvm::Value* divisor = builder.CreateFreeze(division.getOperand(1));
    llvm::Value* traps = builder.CreateIsNull(divisor);
    if (is_signed) {
        llvm::Value* dividend = builder.CreateFreeze(division.getOperand(0));
        division.setOperand(0, dividend);
        llvm::Value* lowest = llvm::ConstantInt::get(type, llvm::APInt::getSignedMinValue(type->getScalarSizeInBits()));
        llvm::Value* is_lowest = builder.CreateICmpEQ(dividend, lowest);
        llvm::Value* negates = builder.CreateICmpEQ(divisor, llvm::Constant::getAllOnesValue(type));
        traps = builder.CreateOr(traps, builder.CreateAnd(is_lowest, negates));
    }
    division.setOperand(1, builder.CreateSelect(traps, llvm::ConstantInt::get(type, 1), divisor));
}

}  // namespace

void make_divisions_safe(llvm::Function& entry) {
    for (llvm::Instruction& instruction : llvm::instructions(entry)) {
        if (instruction.isIntDivRem()) make_safe(instruction);
    }
}

}  // namespace lanewise::compiler
