#include "compiler/extract/reachable.hpp"

#include "compiler/lower/maths.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace lanewise::compiler {

namespace {

/// Windows' headers define some of the C library's maths, with doubles or with functions that only Windows has.
bool is_inline_maths(const llvm::GlobalValue& function) {
    return (function.isWeakForLinker() || function.hasAvailableExternallyLinkage()) &&
           is_maths_function(function.getName());
}

/// Whether a copy of the definition behaves as the original does.
bool can_be_copied(const llvm::GlobalValue& global) {
    const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&global);
    if (variable == nullptr) return !llvm::isa<llvm::GlobalIFunc>(global) && !is_inline_maths(global);
    // What Microsoft's virtual tables say of their class is made of offsets from the program's start.
    if (variable->getName().starts_with("??_R4")) return false;
    return variable->isConstant() && variable->hasDefinitiveInitializer() && !variable->isThreadLocal();
}

llvm::SetVector<const llvm::Constant*> reachable_from(llvm::ArrayRef<const llvm::Function*> roots) {
    llvm::SetVector<const llvm::Constant*> reached(roots.begin(), roots.end());
    const auto add_operands = [&](const llvm::User& user) {
        for (const llvm::Value* operand : user.operands()) {
            const auto* constant = llvm::dyn_cast<llvm::Constant>(operand);
            if (constant != nullptr && !llvm::isa<llvm::ConstantData>(constant)) reached.insert(constant);
        }
    };
    for (std::size_t next = 0; next < reached.size(); ++next) {
        const llvm::Constant* constant = reached[next];
        const auto* global = llvm::dyn_cast<llvm::GlobalValue>(constant);
        if (global != nullptr && !can_be_copied(*global)) continue;
        add_operands(*constant);
        if (const auto* function = llvm::dyn_cast<llvm::Function>(constant)) {
            llvm::for_each(llvm::instructions(*function), add_operands);
        }
    }
    return reached;
}

}  // namespace

std::unique_ptr<llvm::Module> clone_reachable(llvm::ArrayRef<const llvm::Function*> roots) {
    const llvm::Module& source = *roots.front()->getParent();
    const auto reached = reachable_from(roots);
    llvm::ValueToValueMapTy copies;
    auto module = llvm::CloneModule(source, copies, [&](const llvm::GlobalValue* global) {
        return reached.contains(global) && can_be_copied(*global);
    });

    for (llvm::GlobalIFunc& chooser : llvm::make_early_inc_range(module->ifuncs())) {
        auto* declaration = llvm::Function::Create(llvm::cast<llvm::FunctionType>(chooser.getValueType()),
                                                   llvm::GlobalValue::ExternalLinkage, "", *module);
        declaration->takeName(&chooser);
        chooser.replaceAllUsesWith(declaration);
        chooser.eraseFromParent();
    }
    for (llvm::GlobalAlias& alias : llvm::make_early_inc_range(module->aliases())) {
        alias.replaceAllUsesWith(alias.getAliasee());
        alias.eraseFromParent();
    }
    for (llvm::GlobalObject& object : llvm::make_early_inc_range(module->global_objects())) {
        object.setComdat(nullptr);
        object.removeDeadConstantUsers();
        if (!object.isDeclaration()) {
            object.setLinkage(llvm::GlobalValue::InternalLinkage);
            object.setSection("");
        } else if (object.use_empty()) {
            object.eraseFromParent();
        }
    }
    for (const llvm::Function* root : roots) {
        llvm::cast<llvm::Function>(copies[root])->setLinkage(llvm::GlobalValue::ExternalLinkage);
    }
    module->setModuleInlineAsm("");
    return module;
}

}  // namespace lanewise::compiler
