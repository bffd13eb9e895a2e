#include "compiler/wgsl/memory/pointer_uses.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>

namespace lanewise::compiler::wgsl {

namespace {

namespace id = llvm::Intrinsic;

/// `remquo` owes only the quotient's sign and its low three bits, which `x` modulo `8 * y` keeps.
llvm::Value* lower_remquo(llvm::IRBuilder<>& builder, llvm::CallInst& call) {
    llvm::Type* type = call.getType();
    const llvm::FunctionCallee remainder =
        call.getModule()->getOrInsertFunction(type->isFloatTy() ? "remainderf" : "remainder", type, type, type);
    llvm::Value* x = call.getArgOperand(0);
    llvm::Value* y = call.getArgOperand(1);
    llvm::Value* reduced = builder.CreateFRem(x, builder.CreateFMul(y, llvm::ConstantFP::get(type, 8)));
    llvm::Value* rest = builder.CreateCall(remainder, {reduced, y});
    llvm::Value* quotient = builder.CreateFSub(builder.CreateFDiv(reduced, y), builder.CreateFDiv(rest, y));
    builder.CreateStore(builder.CreateFPToSI(builder.CreateUnaryIntrinsic(id::rint, quotient), builder.getInt32Ty()),
                        call.getArgOperand(2));
    return rest;
}

llvm::Value* lower_library_call(llvm::IRBuilder<>& builder, llvm::CallInst& call) {
    const auto is = [name = call.getCalledOperand()->getName()](llvm::StringRef function) {
        return name.starts_with(function) && (name == function || name.drop_front(function.size()) == "f");
    };
    if (is("nan")) return llvm::ConstantFP::getQNaN(call.getType());
    if (is("remquo")) return lower_remquo(builder, call);
    if (is("sincos")) {
        builder.CreateStore(builder.CreateUnaryIntrinsic(id::sin, call.getArgOperand(0)), call.getArgOperand(1));
        return builder.CreateStore(builder.CreateUnaryIntrinsic(id::cos, call.getArgOperand(0)), call.getArgOperand(2));
    }
    if (!is("frexp") && !is("modf")) return nullptr;
    llvm::Value* x = call.getArgOperand(0);
    llvm::Value* parts = is("modf") ? builder.CreateIntrinsic(id::modf, {x->getType()}, {x})
                                    : builder.CreateIntrinsic(id::frexp, {x->getType(), builder.getInt32Ty()}, {x});
    builder.CreateStore(builder.CreateExtractValue(parts, 1), call.getArgOperand(1));
    return builder.CreateExtractValue(parts, 0);
}

/// What takes the call's place, or null where it stays. For a call with no value, anything but null.
llvm::Value* lower_call(llvm::CallInst& call) {
    llvm::IRBuilder<> builder(&call);
    switch (call.getIntrinsicID()) {
        case id::assume:
        case id::experimental_noalias_scope_decl:
        case id::invariant_end:
        case id::invariant_start:
        case id::lifetime_end:
        case id::lifetime_start:
        case id::prefetch:
        case id::stackrestore:
        case id::stacksave:
        case id::var_annotation: return llvm::PoisonValue::get(builder.getPtrTy());
        case id::launder_invariant_group:
        case id::ptr_annotation:
        case id::strip_invariant_group: return call.getArgOperand(0);
        case id::ptrmask: {
            llvm::Value* mask = call.getArgOperand(1);
            llvm::Value* address = builder.CreatePtrToInt(call.getArgOperand(0), mask->getType());
            return builder.CreateIntToPtr(builder.CreateAnd(address, mask), call.getType());
        }
        case id::not_intrinsic: return lower_library_call(builder, call);
        default: return nullptr;
    }
}

llvm::Type* encoded(llvm::Type* type) {
    if (type->isPtrOrPtrVectorTy()) return type->getWithNewType(llvm::Type::getInt64Ty(type->getContext()));
    if (auto* array = llvm::dyn_cast<llvm::ArrayType>(type)) {
        return llvm::ArrayType::get(encoded(array->getElementType()), array->getNumElements());
    }
    auto* structure = llvm::dyn_cast<llvm::StructType>(type);
    if (structure == nullptr) return type;
    const auto fields = llvm::to_vector(llvm::map_range(structure->elements(), encoded));
    if (llvm::equal(fields, structure->elements())) return type;
    return llvm::StructType::get(type->getContext(), fields, structure->isPacked());
}

llvm::Constant* encode(llvm::Constant* constant) {
    llvm::Type* type = encoded(constant->getType());
    if (type == constant->getType()) return constant;
    if (!type->isAggregateType()) return llvm::ConstantExpr::getPtrToInt(constant, type);
    llvm::SmallVector<llvm::Constant*> parts;
    while (llvm::Constant* part = constant->getAggregateElement(parts.size())) parts.push_back(encode(part));
    if (auto* array = llvm::dyn_cast<llvm::ArrayType>(type)) return llvm::ConstantArray::get(array, parts);
    return llvm::ConstantStruct::get(llvm::cast<llvm::StructType>(type), parts);
}

bool is_address(const llvm::Use& use) {
    const llvm::User* user = use.getUser();
    if (llvm::isa<llvm::StoreInst>(user)) return use.getOperandNo() == llvm::StoreInst::getPointerOperandIndex();
    return llvm::isa<llvm::LoadInst, llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(user) && use.getOperandNo() == 0;
}

/// Whether the instruction moves values about, or compares them, without any need to know that they are pointers.
bool holds_values(const llvm::Instruction& instruction) {
    if (llvm::isa<llvm::PHINode, llvm::SelectInst, llvm::FreezeInst>(instruction)) {
        return !instruction.getType()->isPointerTy();
    }
    if (llvm::isa<llvm::ICmpInst, llvm::PtrToIntInst, llvm::IntToPtrInst>(instruction)) {
        return instruction.getType()->isVectorTy();
    }
    return llvm::isa<llvm::LoadInst, llvm::StoreInst, llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst,
                     llvm::InsertValueInst, llvm::ExtractValueInst, llvm::InsertElementInst, llvm::ExtractElementInst,
                     llvm::ShuffleVectorInst>(instruction);
}

void encode_result(llvm::Instruction& holder) {
    llvm::Type* type = holder.getType();
    if (encoded(type) == type) return;
    holder.dropUnknownNonDebugMetadata();
    if (!type->isPointerTy()) return holder.mutateType(encoded(type));
    llvm::IRBuilder<> builder(holder.getNextNode());
    auto* pointer = builder.Insert(new llvm::IntToPtrInst(builder.getInt64(0), type));
    holder.replaceAllUsesWith(pointer);
    holder.mutateType(encoded(type));
    pointer->setOperand(0, &holder);
}

void encode_operands(llvm::Instruction& holder) {
    llvm::IRBuilder<> builder(&holder);
    for (llvm::Use& use : holder.operands()) {
        if (is_address(use)) continue;
        if (auto* constant = llvm::dyn_cast<llvm::Constant>(use)) {
            use.set(encode(constant));
        } else if (use->getType()->isPointerTy()) {
            use.set(builder.CreatePtrToInt(use, builder.getInt64Ty()));
        }
    }
    if (!llvm::isa<llvm::CastInst>(holder)) return;
    holder.replaceAllUsesWith(builder.CreateZExtOrTrunc(holder.getOperand(0), holder.getType()));
    holder.eraseFromParent();
}

}  // namespace

void lower_pointer_calls(llvm::Function& entry) {
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(entry))) {
        auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
        llvm::Value* replacement = call != nullptr ? lower_call(*call) : nullptr;
        if (replacement == nullptr) continue;
        if (!call->use_empty()) call->replaceAllUsesWith(replacement);
        call->eraseFromParent();
    }
}

void encode_held_pointers(llvm::Function& entry) {
    std::vector<llvm::Instruction*> holders;
    for (llvm::Instruction& instruction : llvm::instructions(entry)) {
        if (holds_values(instruction)) holders.push_back(&instruction);
    }
    for (llvm::Instruction* holder : holders) encode_result(*holder);
    for (llvm::Instruction* holder : holders) encode_operands(*holder);

    std::vector<llvm::Constant*> globals;
    for (llvm::GlobalValue& global : entry.getParent()->global_values()) globals.push_back(&global);
    llvm::convertUsersOfConstantsToInstructions(globals, &entry);
}

}  // namespace lanewise::compiler::wgsl
