#include "compiler/cpu/memory_objects.hpp"

#include "compiler/kernel.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Instructions.h>

namespace lanewise::compiler::cpu {

Objects objects_accessed_by(const llvm::Instruction& instruction) {
    constexpr unsigned no_depth_limit = 0;
    Objects objects;
    if (const llvm::Value* pointer = llvm::getLoadStorePointerOperand(&instruction)) {
        llvm::getUnderlyingObjects(pointer, objects, nullptr, no_depth_limit);
        return objects;
    }
    for (const llvm::Value* operand : instruction.operands()) {
        if (!operand->getType()->isPointerTy() || llvm::isa<llvm::Function>(operand)) continue;
        llvm::getUnderlyingObjects(operand, objects, nullptr, no_depth_limit);
    }
    return objects;
}

bool is_view(const llvm::Value* object) {
    const auto* load = llvm::dyn_cast<llvm::LoadInst>(object);
    return load != nullptr && load->getParent()->isEntryBlock();
}

bool is_known_object(const llvm::Value* object) {
    return is_view(object) || llvm::isa<llvm::AllocaInst, llvm::Argument, llvm::Constant>(object);
}

bool is_shared_array(const llvm::Value* object) {
    const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(object);
    return global != nullptr && global->getSection() == llvm::StringRef(shared_section);
}

}  // namespace lanewise::compiler::cpu
