#include "compiler/cpu/wrapping_indices.hpp"

#include "compiler/placeholder.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace lanewise::compiler::cpu {

namespace {

constexpr llvm::StringRef mark = "lanewise.wraps";

using Values = llvm::SetVector<llvm::Instruction*>;

/// Adds all that integer arithmetic derives from the values.
Values with_derived(Values values) {
    for (std::size_t next = 0; next < values.size(); ++next) {
        for (llvm::User* user : values[next]->users()) {
            if (llvm::isa<llvm::BinaryOperator, llvm::CastInst>(user) && user->getType()->isIntegerTy()) {
                values.insert(llvm::cast<llvm::Instruction>(user));
            }
        }
    }
    return values;
}

bool is_index(llvm::Instruction& value) {
    Values itself;
    itself.insert(&value);
    return llvm::any_of(with_derived(itself), [](const llvm::Instruction* derived) {
        return llvm::any_of(derived->users(), llvm::IsaPred<llvm::GetElementPtrInst>);
    });
}

}  // namespace

void mark_wrapping_indices(llvm::Function& thread) {
    Values ids;
    for (const Placeholder id : {Placeholder::local_id, Placeholder::global_id}) ids.insert_range(calls_to(thread, id));
    for (llvm::Instruction* value : with_derived(ids)) {
        if (value->getOpcode() != llvm::Instruction::And) continue;
        auto* mask = llvm::dyn_cast<llvm::ConstantInt>(value->getOperand(1));
        if (mask == nullptr || !mask->getValue().isShiftedMask() || mask->isNegative() || !is_index(*value)) continue;
        value->setMetadata(mark, llvm::MDNode::get(thread.getContext(), {}));
    }
}

void hide_wrapping_indices(llvm::Function& thread) {
    for (llvm::Instruction& value : llvm::instructions(thread)) {
        if (!value.hasMetadata(mark) || value.use_empty()) continue;
        auto* mask = llvm::cast<llvm::ConstantInt>(value.getOperand(1));
        auto* hidden = new llvm::GlobalVariable(*thread.getParent(), mask->getType(), false,
                                                llvm::GlobalValue::PrivateLinkage, mask, "mask");
        hidden->setExternallyInitialized(true);
        llvm::LoadInst* load = llvm::IRBuilder<>(&value).CreateLoad(mask->getType(), hidden);
        load->setMetadata(llvm::LLVMContext::MD_invariant_load, llvm::MDNode::get(thread.getContext(), {}));
        value.setOperand(1, load);
    }
}

}  // namespace lanewise::compiler::cpu
