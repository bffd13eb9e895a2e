#include "compiler/wgsl/numbers/rewrite.hpp"
#include "compiler/wgsl/numbers/steps.hpp"
#include "compiler/wgsl/passes.hpp"
#include "compiler/wgsl/refusal.hpp"
#include "compiler/wgsl/words.hpp"
#include "message/message.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace lanewise::compiler::wgsl {

namespace {

namespace id = llvm::Intrinsic;

bool is_hint(const llvm::Instruction& instruction) {
    const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
    return call != nullptr && llvm::is_contained({id::assume, id::donothing, id::experimental_noalias_scope_decl,
                                                  id::fake_use, id::sideeffect},
                                                 call->getIntrinsicID());
}

bool passes_on_operand(const llvm::Instruction& instruction) {
    const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
    if (call == nullptr) return llvm::isa<llvm::FreezeInst>(instruction);
    return llvm::is_contained({id::annotation, id::expect, id::expect_with_probability}, call->getIntrinsicID());
}

llvm::Constant* defined(llvm::Constant* constant) {
    llvm::Type* type = constant->getType();
    if (llvm::isa<llvm::UndefValue>(constant)) return llvm::Constant::getNullValue(type);
    if (!llvm::isa<llvm::ConstantAggregate>(constant)) return constant;
    llvm::SmallVector<llvm::Constant*> members;
    for (llvm::Value* member : constant->operands()) members.push_back(defined(llvm::cast<llvm::Constant>(member)));
    if (auto* array = llvm::dyn_cast<llvm::ArrayType>(type)) return llvm::ConstantArray::get(array, members);
    if (auto* record = llvm::dyn_cast<llvm::StructType>(type)) return llvm::ConstantStruct::get(record, members);
    return llvm::ConstantVector::get(members);
}

/// `unpack2x16float(word).x` reads only the low half, so masking or filling the high one is wasted.
void unmask_halves(llvm::Function& kernel) {
    namespace patterns = llvm::PatternMatch;
    llvm::Function* unpack = kernel.getParent()->getFunction("wgsl.builtin.unpack2x16float.u32");
    if (unpack == nullptr) return;
    for (llvm::User* call : unpack->users()) {
        llvm::Value* word = nullptr;
        const auto masked = patterns::m_And(patterns::m_Value(word), patterns::m_SpecificInt(0xFFFF));
        const auto high = patterns::m_Shl(patterns::m_Value(), patterns::m_SpecificInt(16));
        const auto filled = patterns::m_c_Or(high, patterns::m_Value(word));
        while (match(call->getOperand(0), patterns::m_CombineOr(masked, filled))) {
            call->setOperand(0, word);
        }
    }
}

Result<void> refuse_remaining_intrinsics(const llvm::Function& kernel) {
    for (const llvm::Instruction& instruction : llvm::instructions(kernel)) {
        const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
        if (call == nullptr) continue;
        return refuse(*call, text("WebGPU has nothing like '{}'", call->getCalledOperand()->getName().str()));
    }
    return {};
}

}  // namespace

void define_every_value(llvm::Function& kernel) {
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(kernel))) {
        for (llvm::Use& operand : instruction.operands()) {
            if (auto* constant = llvm::dyn_cast<llvm::Constant>(operand)) operand = defined(constant);
        }
        instruction.dropPoisonGeneratingAnnotations();
        if (passes_on_operand(instruction)) instruction.replaceAllUsesWith(instruction.getOperand(0));
        if (passes_on_operand(instruction) || is_hint(instruction)) instruction.eraseFromParent();
    }
}

Result<void> lower_numbers(Kernel& kernel) {
    llvm::Function& entry = *kernel.entry;
    llvm::EliminateUnreachableBlocks(entry);
    define_every_value(entry);
    scalarise(entry);
    LW_TRY(lower_float_formats(entry));
    lower_float_functions(entry);
    scalarise(entry);  // Within the library, the host's ABI pairs floats.
    lower_integer_functions(entry);
    expand_wide_operations(entry);
    lower_integer_functions(entry);
    define_every_value(entry);
    LW_TRY(refuse_remaining_intrinsics(entry));
    LW_TRY(split_into_words(entry));
    unmask_halves(entry);
    // InstCombine would bring back wide integers and intrinsics.
    run_passes(entry, "sccp,bdce,instsimplify,early-cse,adce");
    llvm::EliminateUnreachableBlocks(entry);
    define_every_value(entry);
    return {};
}

}  // namespace lanewise::compiler::wgsl
