#include "compiler/ptx/read_only_views.hpp"

#include "compiler/hidden_arguments.hpp"
#include "compiler/placeholder.hpp"
#include "compiler/ptx/arguments.hpp"

#include <lanewise/detail/abi.hpp>

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>

namespace lanewise::compiler::ptx {

ReadOnlyViews find_read_only_views(llvm::Function& kernel, bool overlaps_previous) {
    if (overlaps_previous) return {};
    ReadOnlyViews views;
    ReadOnlyViews constants;
    bool has_writable_slice = false;
    for (const llvm::CallInst* view : calls_to(kernel, Placeholder::view)) {
        const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(view->getArgOperand(1));
        const auto access =
            constant != nullptr ? static_cast<detail::Access>(constant->getZExtValue()) : detail::Access::write;
        has_writable_slice |= access == detail::Access::write;
        const std::optional<std::int64_t> slot = argument_offset(kernel, view->getArgOperand(0));
        if (access == detail::Access::read && slot) views.insert(*slot);
        if (view->hasFnAttr(constant_view) && slot) constants.insert(*slot);
    }
    return has_writable_slice ? constants : views;
}

void mark_read_only_loads(llvm::Function& kernel, const ReadOnlyViews& views) {
    if (views.empty()) return;
    const auto is_read_only = [&](const llvm::Value* object) {
        const auto* address = llvm::dyn_cast<llvm::LoadInst>(object);
        return address != nullptr && views.contains(argument_offset(kernel, address->getPointerOperand()).value_or(-1));
    };
    for (llvm::Instruction& instruction : llvm::instructions(kernel)) {
        auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
        if (load == nullptr || !load->isSimple()) continue;
        llvm::SmallVector<const llvm::Value*> objects;
        llvm::getUnderlyingObjects(load->getPointerOperand(), objects, nullptr, 0);
        if (llvm::all_of(objects, is_read_only)) {
            load->setMetadata(llvm::LLVMContext::MD_invariant_load, llvm::MDNode::get(kernel.getContext(), {}));
        }
    }
}

}  // namespace lanewise::compiler::ptx
