#include "compiler/simplify/storage.hpp"

#include "compiler/kernel.hpp"
#include "compiler/placeholder.hpp"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InlineAsm.h>

namespace lanewise::compiler {

namespace {

std::uint64_t number_at(const llvm::CallInst& call, unsigned position) {
    return llvm::cast<llvm::ConstantInt>(call.getArgOperand(position))->getZExtValue();
}

llvm::GlobalVariable* declare_array(llvm::Module& module, std::uint64_t bytes, std::uint64_t alignment,
                                    llvm::StringRef name) {
    auto* type = llvm::ArrayType::get(llvm::Type::getInt8Ty(module.getContext()), bytes);
    auto* array = new llvm::GlobalVariable(module, type, false, llvm::GlobalValue::ExternalLinkage, nullptr, name);
    array->setSection(shared_section);
    array->setAlignment(llvm::Align(alignment));
    return array;
}

llvm::Value* read_dynamic_size(llvm::CallInst& call, HiddenArguments& hidden) {
    llvm::IRBuilder<> builder(&call);
    if (call.getFunction()->hasFnAttribute(exported_attribute)) {
        return builder.CreateCall(
            llvm::InlineAsm::get(call.getFunctionType(), "mov.u32 $0, %dynamic_smem_size;", "=r", false));
    }
    llvm::Value* slot = hidden.slot(builder, {detail::Supply::shared_bytes});
    return builder.CreateLoad(call.getType(),
                              builder.CreateInBoundsPtrAdd(slot, builder.getInt64(offsetof(detail::ViewSlot, count))));
}

}  // namespace

void create_shared_arrays(llvm::Function& entry) {
    for (llvm::CallInst* call : calls_to(entry, Placeholder::shared)) {
        if (!call->use_empty()) {
            call->replaceAllUsesWith(
                declare_array(*entry.getParent(), number_at(*call, 0), number_at(*call, 1), "shared"));
        }
        call->eraseFromParent();
    }
}

bool create_dynamic_shared_array(llvm::Function& entry, HiddenArguments& hidden) {
    const std::vector<llvm::CallInst*> starts = calls_to(entry, Placeholder::dynamic_shared);
    const std::vector<llvm::CallInst*> sizes = calls_to(entry, Placeholder::dynamic_shared_bytes);
    if (starts.empty() && sizes.empty()) return false;
    std::uint64_t alignment = 1;
    for (const llvm::CallInst* start : starts) alignment = std::max(alignment, number_at(*start, 0));
    llvm::GlobalVariable* array = declare_array(*entry.getParent(), 0, alignment, dynamic_shared_name);
    for (llvm::CallInst* start : starts) {
        start->replaceAllUsesWith(array);
        start->eraseFromParent();
    }
    for (llvm::CallInst* size : sizes) {
        size->replaceAllUsesWith(read_dynamic_size(*size, hidden));
        size->eraseFromParent();
    }
    return true;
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
