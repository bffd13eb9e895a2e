#include "compiler/simplify/argument_copies.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

namespace lanewise::compiler {

namespace {

struct Uses {
    llvm::MemTransferInst* filling = nullptr;
    std::vector<llvm::Instruction*> reads;
    std::vector<llvm::Instruction*> lifetime_markers;
};

bool only_measures(const llvm::Instruction& user) {
    const auto is_distance = [](const llvm::User* difference) {
        const auto* operation = llvm::dyn_cast<llvm::BinaryOperator>(difference);
        return operation != nullptr && operation->getOpcode() == llvm::Instruction::Sub &&
               llvm::all_of(operation->operands(), llvm::IsaPred<llvm::PtrToIntInst>);
    };
    return llvm::isa<llvm::ICmpInst>(user) ||
           (llvm::isa<llvm::PtrToIntInst>(user) && llvm::all_of(user.users(), is_distance));
}

/// Nothing, unless one copy to its start is all that ever writes `local`.
std::optional<Uses> uses_of(llvm::AllocaInst& local) {
    Uses uses;
    llvm::SetVector<llvm::Value*> pointers;
    pointers.insert(&local);
    for (std::size_t next = 0; next < pointers.size(); ++next) {
        for (const llvm::Use& use : pointers[next]->uses()) {
            auto* user = llvm::cast<llvm::Instruction>(use.getUser());
            auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(user);
            if (llvm::isa<llvm::GetElementPtrInst, llvm::PHINode, llvm::SelectInst>(user)) {
                pointers.insert(user);
            } else if (llvm::isa<llvm::LoadInst>(user) || (copy != nullptr && &use == &copy->getRawSourceUse())) {
                uses.reads.push_back(user);
            } else if (user->isLifetimeStartOrEnd() && next == 0) {
                uses.lifetime_markers.push_back(user);
            } else if (copy != nullptr && next == 0 && uses.filling == nullptr) {
                uses.filling = copy;
            } else if (!only_measures(*user)) {
                return std::nullopt;
            }
        }
    }
    if (uses.filling == nullptr) return std::nullopt;
    return uses;
}

bool read_in_place(llvm::AllocaInst& local, llvm::Argument& arguments) {
    const std::optional<Uses> uses = uses_of(local);
    if (!uses) return false;
    std::int64_t offset = 0;
    if (llvm::GetPointerBaseWithConstantOffset(uses->filling->getRawSource(), offset, local.getDataLayout()) !=
        &arguments) {
        return false;
    }
    // A local may be aligned more strictly than its type asks.
    const llvm::Align alignment = llvm::commonAlignment(arguments.getParamAlign().valueOrOne(), offset);
    for (llvm::Instruction* read : uses->reads) {
        if (auto* load = llvm::dyn_cast<llvm::LoadInst>(read)) {
            load->setAlignment(std::min(load->getAlign(), alignment));
        } else {
            auto* copy = llvm::cast<llvm::MemTransferInst>(read);
            copy->setSourceAlignment(std::min(copy->getSourceAlign().valueOrOne(), alignment));
        }
    }
    for (llvm::Instruction* marker : uses->lifetime_markers) marker->eraseFromParent();
    uses->filling->eraseFromParent();
    llvm::IRBuilder<> builder(&local);
    local.replaceAllUsesWith(builder.CreateInBoundsPtrAdd(&arguments, builder.getInt64(offset)));
    local.eraseFromParent();
    return true;
}

}  // namespace

bool read_arguments_in_place(llvm::Function& entry) {
    bool changed = false;
    for (bool again = true; again; changed |= again) {
        again = false;
        std::vector<llvm::AllocaInst*> locals;
        for (llvm::Instruction& instruction : entry.getEntryBlock()) {
            if (auto* local = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) locals.push_back(local);
        }
        for (llvm::AllocaInst* local : locals) again |= read_in_place(*local, *entry.getArg(0));
    }
    return changed;
}

}  // namespace lanewise::compiler
