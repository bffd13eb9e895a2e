#include "compiler/ptx/arguments.hpp"

#include "compiler/ptx/address_space.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace lanewise::compiler::ptx {

namespace {

std::optional<std::int64_t> offset_from(const llvm::Value* base, const llvm::Value* address,
                                        const llvm::DataLayout& layout) {
    llvm::APInt offset(layout.getIndexTypeSizeInBits(address->getType()), 0);
    if (address->stripAndAccumulateConstantOffsets(layout, offset, true) != base) return std::nullopt;
    return offset.getSExtValue();
}

/// Where the bytes that `use` writes come from, if it is the destination of a copy.
const llvm::Value* source_of(const llvm::Use& use) {
    if (const auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(use.getUser())) return copy->getRawSource();
    const auto* store = llvm::dyn_cast<llvm::StoreInst>(use.getUser());
    if (store == nullptr || use.getOperandNo() != llvm::StoreInst::getPointerOperandIndex()) return nullptr;
    const auto* load = llvm::dyn_cast<llvm::LoadInst>(store->getValueOperand());
    return load != nullptr ? load->getPointerOperand() : nullptr;
}

struct Copy {
    std::optional<std::int64_t> origin;  ///< The offset of the original in the argument block.
    std::vector<llvm::Instruction*> reads;
    llvm::SetVector<llvm::Instruction*> obsolete;
};

std::optional<Copy> as_copy(llvm::AllocaInst& variable) {
    Copy copy;
    llvm::SetVector<llvm::Value*> addresses;
    addresses.insert(&variable);
    for (std::size_t next = 0; next < addresses.size(); ++next) {
        for (llvm::Use& use : addresses[next]->uses()) {
            auto* user = llvm::cast<llvm::Instruction>(use.getUser());
            const auto* transfer = llvm::dyn_cast<llvm::MemTransferInst>(user);
            if (user->isVolatile() || user->isAtomic()) return std::nullopt;
            if (llvm::isa<llvm::GetElementPtrInst, llvm::PHINode, llvm::SelectInst>(user)) {
                addresses.insert(user);
            } else if (llvm::isa<llvm::LoadInst>(user) ||
                       (transfer != nullptr && &use == &transfer->getRawSourceUse())) {
                copy.reads.push_back(user);
            } else if (user->isLifetimeStartOrEnd()) {
                copy.obsolete.insert(user);
            } else if (const llvm::Value* source = source_of(use)) {
                const auto from = argument_offset(*variable.getFunction(), source);
                const auto to = offset_from(&variable, use.get(), variable.getDataLayout());
                if (!from || !to || copy.origin.value_or(*from - *to) != *from - *to) return std::nullopt;
                copy.origin = *from - *to;
                copy.obsolete.insert(user);
            } else if (!llvm::isa<llvm::ICmpInst>(user)) {
                return std::nullopt;
            }
        }
    }
    return copy.origin.value_or(-1) >= 0 ? std::optional(std::move(copy)) : std::nullopt;
}

bool forward(llvm::AllocaInst& variable) {
    const std::optional<Copy> copy = as_copy(variable);
    if (!copy) return false;
    llvm::Argument* block = variable.getFunction()->getArg(0);
    const llvm::Align alignment = llvm::commonAlignment(block->getParamAlign().valueOrOne(), *copy->origin);
    for (llvm::Instruction* read : copy->reads) {
        if (auto* load = llvm::dyn_cast<llvm::LoadInst>(read)) {
            load->setAlignment(std::min(load->getAlign(), alignment));
        } else {
            auto* transfer = llvm::cast<llvm::MemTransferInst>(read);
            transfer->setSourceAlignment(std::min(transfer->getSourceAlign().valueOrOne(), alignment));
        }
    }
    for (llvm::Instruction* instruction : copy->obsolete) instruction->eraseFromParent();
    llvm::IRBuilder<> builder(&variable);
    variable.replaceAllUsesWith(builder.CreateInBoundsPtrAdd(block, builder.getInt64(*copy->origin)));
    variable.eraseFromParent();
    return true;
}

bool is_only_loaded_from(const llvm::Value& address) {
    return llvm::all_of(address.users(), [](const llvm::User* user) {
        return llvm::isa<llvm::LoadInst>(user) ||
               (llvm::isa<llvm::GetElementPtrInst>(user) && is_only_loaded_from(*user));
    });
}

}  // namespace

std::optional<std::int64_t> argument_offset(const llvm::Function& kernel, const llvm::Value* address) {
    return offset_from(kernel.getArg(0), address, kernel.getDataLayout());
}

void forward_argument_copies(llvm::Function& kernel) {
    // Passing by value through several calls makes copies of copies.
    for (bool changed = true; changed;) {
        std::vector<llvm::AllocaInst*> variables;
        for (llvm::Instruction& instruction : kernel.getEntryBlock()) {
            if (auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) variables.push_back(variable);
        }
        changed = false;
        for (llvm::AllocaInst* variable : variables) changed |= forward(*variable);
    }
}

void hoist_view_addresses(llvm::Function& kernel) {
    llvm::DenseMap<std::int64_t, llvm::Value*> addresses;
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(kernel))) {
        auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
        if (load == nullptr || load->getType() != llvm::PointerType::get(kernel.getContext(), global_space)) continue;
        const std::optional<std::int64_t> offset = argument_offset(kernel, load->getPointerOperand());
        if (!offset) continue;
        llvm::Value*& address = addresses[*offset];
        if (address == nullptr) {
            llvm::IRBuilder<> builder(&kernel.getEntryBlock(), kernel.getEntryBlock().begin());
            address = builder.CreateLoad(load->getType(),
                                         builder.CreateInBoundsPtrAdd(kernel.getArg(0), builder.getInt64(*offset)));
        }
        load->replaceAllUsesWith(address);
        load->eraseFromParent();
    }
}

bool make_grid_constant_if_needed(llvm::Function& kernel) {
    if (is_only_loaded_from(*kernel.getArg(0))) return false;
    llvm::LLVMContext& context = kernel.getContext();
    llvm::Metadata* first_parameter =
        llvm::ConstantAsMetadata::get(llvm::ConstantInt::get(llvm::Type::getInt32Ty(context), 1));
    kernel.getParent()
        ->getOrInsertNamedMetadata("nvvm.annotations")
        ->addOperand(llvm::MDNode::get(
            context, {llvm::ValueAsMetadata::get(&kernel), llvm::MDString::get(context, "grid_constant"),
                      llvm::MDNode::get(context, first_parameter)}));
    return true;
}

}  // namespace lanewise::compiler::ptx
