#include "compiler/cpu/parallel_accesses.hpp"

#include "compiler/kernel.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace lanewise::compiler::cpu {

namespace {

bool is_plain_access(const llvm::Instruction& instruction) {
    if (instruction.isAtomic() || instruction.isVolatile()) return false;
    return llvm::isa<llvm::LoadInst, llvm::StoreInst, llvm::MemIntrinsic, llvm::AssumeInst>(instruction);
}

}  // namespace

llvm::SmallVector<const llvm::Value*> objects_accessed_by(const llvm::Instruction& instruction) {
    llvm::SmallVector<const llvm::Value*> objects;
    if (const llvm::Value* pointer = llvm::getLoadStorePointerOperand(&instruction)) {
        llvm::getUnderlyingObjects(pointer, objects, nullptr, 0);
        return objects;
    }
    for (const llvm::Value* operand : instruction.operands()) {
        if (!operand->getType()->isPointerTy() || llvm::isa<llvm::Function>(operand)) continue;
        llvm::getUnderlyingObjects(operand, objects, nullptr, 0);
    }
    return objects;
}

bool is_known_object(const llvm::Value& object) {
    if (const auto* view = llvm::dyn_cast<llvm::LoadInst>(&object)) return view->getParent()->isEntryBlock();
    return llvm::isa<llvm::AllocaInst, llvm::Argument, llvm::Constant>(object);
}

bool is_shared_array(const llvm::Value* object) {
    const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(object);
    return global != nullptr && global->getSection() == llvm::StringRef(shared_section);
}

llvm::MDNode* mark_parallel_accesses(llvm::Function& function, const llvm::DenseSet<const llvm::Value*>& exempt,
                                     bool shared_is_reused) {
    const auto is_reused = [&](const llvm::Value* object) {
        if (llvm::isa<llvm::AllocaInst>(object)) return !exempt.contains(object);
        return !is_known_object(*object) || (shared_is_reused && is_shared_array(object));
    };
    llvm::MDNode* group = llvm::MDNode::getDistinct(function.getContext(), {});
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
        if (!is_plain_access(instruction) || llvm::any_of(objects_accessed_by(instruction), is_reused)) continue;
        // An access that a loop hint of the user's already covers stays in that group too.
        llvm::MDNode* groups = instruction.getMetadata(llvm::LLVMContext::MD_access_group);
        instruction.setMetadata(llvm::LLVMContext::MD_access_group, llvm::uniteAccessGroups(groups, group));
    }
    return group;
}

}  // namespace lanewise::compiler::cpu
