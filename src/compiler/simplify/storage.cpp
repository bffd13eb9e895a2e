#include "compiler/simplify/storage.hpp"

#include "compiler/kernel.hpp"
#include "compiler/placeholder.hpp"

#include <llvm/IR/Constants.h>

namespace lanewise::compiler {

void create_shared_arrays(llvm::Function& entry) {
    for (llvm::CallInst* call : calls_to(entry, Placeholder::shared)) {
        const auto number = [&](unsigned position) {
            return llvm::cast<llvm::ConstantInt>(call->getArgOperand(position))->getZExtValue();
        };
        if (!call->use_empty()) {
            auto* type = llvm::ArrayType::get(llvm::Type::getInt8Ty(entry.getContext()), number(0));
            auto* array = new llvm::GlobalVariable(*entry.getParent(), type, false, llvm::GlobalValue::ExternalLinkage,
                                                   nullptr, "shared");
            array->setSection(shared_section);
            array->setAlignment(llvm::Align(number(1)));
            call->replaceAllUsesWith(array);
        }
        call->eraseFromParent();
    }
}

void number_host_globals(llvm::Module& module) {
    constexpr std::uint64_t spacing = 4096;
    std::uint64_t address = 0;
    for (llvm::GlobalVariable& global : llvm::make_early_inc_range(module.globals())) {
        if (!global.isDeclaration() || global.getSection() == llvm::StringRef(shared_section)) continue;
        address += spacing;
        auto* number = llvm::ConstantInt::get(llvm::Type::getInt64Ty(module.getContext()), address);
        global.replaceAllUsesWith(llvm::ConstantExpr::getIntToPtr(number, global.getType()));
        global.eraseFromParent();
    }
}

}  // namespace lanewise::compiler
