#include "compiler/wgsl/constant_offsets.hpp"

#include "compiler/wgsl/word_calls.hpp"

#include <llvm/IR/InstIterator.h>

namespace lanewise::compiler::wgsl {

void sink_constant_offsets(llvm::Function& entry) {
    std::vector<std::pair<llvm::Instruction*, llvm::BinaryOperator*>> accesses;
    for (llvm::Instruction& access : llvm::instructions(entry)) {
        const std::optional<WordCall> call = word_call_of(access);
        auto* index = call ? llvm::dyn_cast<llvm::BinaryOperator>(call->index) : nullptr;
        if (index == nullptr || index->getParent() == access.getParent()) continue;
        const bool adds = index->getOpcode() == llvm::Instruction::Add || index->getOpcode() == llvm::Instruction::Or;
        if (adds && llvm::isa<llvm::ConstantInt>(index->getOperand(1))) accesses.emplace_back(&access, index);
    }
    for (const auto& [access, index] : accesses) {
        llvm::Instruction* beside = index->clone();
        beside->insertBefore(access->getIterator());
        beside->setDebugLoc(access->getDebugLoc());
        access->replaceUsesOfWith(index, beside);
        if (index->use_empty()) index->eraseFromParent();
    }
}

}  // namespace lanewise::compiler::wgsl
