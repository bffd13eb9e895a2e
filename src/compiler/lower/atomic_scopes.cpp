#include "compiler/lower/atomic_scopes.hpp"

#include "compiler/placeholder.hpp"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>

namespace lanewise::compiler {

void apply_atomic_scopes(llvm::Module& module) {
    for (llvm::CallInst* call : calls_to(module, Placeholder::atomic_scope)) {
        const auto scope =
            static_cast<detail::Scope>(llvm::cast<llvm::ConstantInt>(call->getArgOperand(0))->getZExtValue());
        for (llvm::Instruction& instruction : llvm::instructions(*call->getFunction())) {
            if (instruction.isAtomic()) llvm::setAtomicSyncScopeID(&instruction, scope_id(module.getContext(), scope));
        }
        call->eraseFromParent();
    }
}

std::optional<detail::Scope> named_scope(const llvm::Instruction& instruction) {
    if (!instruction.isAtomic()) return std::nullopt;
    for (const detail::Scope scope : {detail::Scope::group, detail::Scope::device, detail::Scope::system}) {
        if (llvm::getAtomicSyncScopeID(&instruction) == scope_id(instruction.getContext(), scope)) return scope;
    }
    return std::nullopt;
}

llvm::SyncScope::ID scope_id(llvm::LLVMContext& context, detail::Scope scope) {
    constexpr const char* names[] = {"lanewise.group", "lanewise.device", "lanewise.system"};
    return context.getOrInsertSyncScopeID(names[std::to_underlying(scope)]);
}

void drop_atomic_scopes(llvm::Function& function) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
        if (named_scope(instruction)) llvm::setAtomicSyncScopeID(&instruction, llvm::SyncScope::System);
    }
}

}  // namespace lanewise::compiler
