#include "compiler/cpu/thread_index.hpp"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>

#include <bit>
#include <optional>

namespace lanewise::compiler::cpu {

namespace {

std::optional<std::uint64_t> constant_operand(const llvm::User& user) {
    if (!llvm::isa<llvm::BinaryOperator, llvm::ICmpInst>(user)) return std::nullopt;
    const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(user.getOperand(1));
    return constant != nullptr ? std::optional(constant->getLimitedValue()) : std::nullopt;
}

bool ignores_place(const llvm::Instruction& user, std::uint64_t constant, std::uint64_t width) {
    if (const auto* comparison = llvm::dyn_cast<llvm::ICmpInst>(&user)) {
        switch (comparison->getPredicate()) {
            case llvm::CmpInst::ICMP_ULT:
            case llvm::CmpInst::ICMP_UGE: return constant % width == 0;
            case llvm::CmpInst::ICMP_UGT:
            case llvm::CmpInst::ICMP_ULE: return (constant + 1) % width == 0;
            default: return false;
        }
    }
    switch (user.getOpcode()) {
        case llvm::Instruction::LShr: return constant >= std::uint64_t(std::countr_zero(width));
        case llvm::Instruction::UDiv:
        case llvm::Instruction::And: return constant % width == 0;
        default: return false;
    }
}

}  // namespace

std::uint64_t row_width_of(const llvm::User& user) {
    const std::optional<std::uint64_t> constant = constant_operand(user);
    if (!constant) return 0;
    const unsigned opcode = llvm::cast<llvm::Instruction>(user).getOpcode();
    if (opcode == llvm::Instruction::And && std::has_single_bit(*constant + 1)) return *constant + 1;
    return opcode == llvm::Instruction::URem && std::has_single_bit(*constant) ? *constant : 0;
}

void use_parts_of_index(llvm::Value& index, llvm::Value& start, llvm::Value& place, std::uint64_t width) {
    for (llvm::Use& use : llvm::make_early_inc_range(index.uses())) {
        auto* user = llvm::cast<llvm::Instruction>(use.getUser());
        const std::optional<std::uint64_t> constant = constant_operand(*user);
        if (!constant) continue;
        const std::uint64_t row_width = row_width_of(*user);
        if (row_width == width) {
            user->replaceAllUsesWith(&place);
        } else if (row_width != 0 && row_width < width) {
            use.set(&place);
        } else if (ignores_place(*user, *constant, width)) {
            use.set(&start);
        }
    }
}

}  // namespace lanewise::compiler::cpu
