#include "compiler/wgsl/numbers/rewrite.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Module.h>

namespace lanewise::compiler::wgsl {

namespace {

/// Each comes after its operands, but for a phi.
std::vector<llvm::Instruction*> in_order(llvm::Function& function) {
    std::vector<llvm::Instruction*> instructions;
    for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(&function)) {
        llvm::append_range(instructions, llvm::make_pointer_range(*block));
    }
    return instructions;
}

void pass_name(const llvm::Instruction& from, llvm::Value& to) {
    if (llvm::isa<llvm::Instruction>(to) && !to.hasName() && from.hasName()) to.setName(from.getName());
}

}  // namespace

llvm::CallInst* Builder::pure_call(const llvm::Twine& name, llvm::Type* result, llvm::ArrayRef<llvm::Value*> operands) {
    llvm::SmallVector<llvm::Type*> types;
    for (const llvm::Value* operand : operands) types.push_back(operand->getType());
    auto* function = llvm::cast<llvm::Function>(
        module().getOrInsertFunction(name.str(), llvm::FunctionType::get(result, types, false)).getCallee());
    function->setDoesNotAccessMemory();
    function->setDoesNotThrow();
    function->setWillReturn();
    return CreateCall(function, operands);
}

llvm::Value* Builder::built_in(const llvm::Twine& name, llvm::Type* result, llvm::ArrayRef<llvm::Value*> operands) {
    llvm::CallInst* call = pure_call("wgsl.builtin." + name, result, operands);
    call->getCalledFunction()->setSpeculatable();
    return call;
}

bool rewrite(llvm::Function& function, Rule rule) {
    Builder builder(function);
    for (bool changed_before = false;; changed_before = true) {
        bool changed = false;
        for (llvm::Instruction* instruction : in_order(function)) {
            builder.SetInsertPoint(instruction);
            llvm::Value* replacement = rule(builder, *instruction);
            if (replacement == nullptr) continue;
            pass_name(*instruction, *replacement);
            instruction->replaceAllUsesWith(replacement);
            instruction->eraseFromParent();
            changed = true;
        }
        if (!changed) return changed_before;
    }
}

bool Splitter::needs_rewriting(const llvm::Instruction& instruction) const {
    return is_split(instruction.getType()) || llvm::any_of(instruction.operand_values(), [&](const llvm::Value* value) {
               return is_split(value->getType());
           });
}

Parts Splitter::parts_of(llvm::Value* value) {
    if (auto* constant = llvm::dyn_cast<llvm::Constant>(value)) return split_constant(*constant);
    return parts_.lookup(value);
}

/// The folder would draw false conclusions from a phi that lacks its operands, and draws none from a freeze.
Parts Splitter::stand_ins_for(llvm::PHINode& phi) {
    builder_.SetInsertPoint(phi.getParent()->getFirstNonPHIIt());
    Parts parts = split_constant(*llvm::Constant::getNullValue(phi.getType()));
    for (llvm::Value*& part : parts) part = builder_.CreateFreeze(llvm::PoisonValue::get(part->getType()));
    return parts;
}

void Splitter::join_phis(llvm::ArrayRef<llvm::PHINode*> phis) {
    std::vector<std::pair<llvm::Instruction*, llvm::PHINode*>> replacements;
    for (llvm::PHINode* phi : phis) {
        builder_.SetInsertPoint(phi);
        const std::size_t first = replacements.size();
        for (llvm::Value* stand_in : parts_of(phi)) {
            replacements.emplace_back(
                llvm::cast<llvm::Instruction>(stand_in),
                builder_.CreatePHI(stand_in->getType(), phi->getNumIncomingValues(), phi->getName()));
        }
        for (const llvm::Use& incoming : phi->incoming_values()) {
            std::size_t index = first;
            for (llvm::Value* part : parts_of(incoming)) {
                replacements[index++].second->addIncoming(part, phi->getIncomingBlock(incoming));
            }
        }
    }
    for (const auto& [stand_in, phi] : replacements) {
        stand_in->replaceAllUsesWith(phi);
        stand_in->eraseFromParent();
    }
}

llvm::Instruction* Splitter::run() {
    std::vector<llvm::PHINode*> phis;
    std::vector<llvm::Instruction*> replaced;
    for (llvm::Instruction* instruction : in_order(function_)) {
        if (!needs_rewriting(*instruction)) continue;
        if (auto* phi = llvm::dyn_cast<llvm::PHINode>(instruction)) {
            parts_[phi] = stand_ins_for(*phi);
            phis.push_back(phi);
            replaced.push_back(phi);
            continue;
        }
        builder_.SetInsertPoint(instruction);
        const std::optional<Parts> parts = split(*instruction);
        if (!parts) return instruction;
        for (llvm::Value* part : *parts) pass_name(*instruction, *part);
        if (is_split(instruction->getType())) {
            parts_[instruction] = *parts;
        } else if (instruction != kept_) {
            instruction->replaceAllUsesWith(parts->front());
        }
        if (instruction != kept_) replaced.push_back(instruction);
    }
    join_phis(phis);
    for (llvm::Instruction* instruction : replaced) instruction->dropAllReferences();
    for (llvm::Instruction* instruction : replaced) instruction->eraseFromParent();
    return nullptr;
}

}  // namespace lanewise::compiler::wgsl
