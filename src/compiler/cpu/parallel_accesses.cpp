#include "compiler/cpu/parallel_accesses.hpp"

#include "compiler/cpu/memory_objects.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace lanewise::compiler::cpu {

namespace {

struct Access {
    llvm::Instruction* instruction;
    Objects objects;
    const llvm::Value* base = nullptr;  ///< Null unless it touches the bytes from `start` up to `end` after this.
    std::int64_t start = 0;
    std::int64_t end = 0;
};

using Accesses = llvm::DenseMap<const llvm::BasicBlock*, std::vector<Access>>;
using Blocks = llvm::SetVector<const llvm::BasicBlock*>;

Accesses find_plain_accesses(llvm::Function& function) {
    const llvm::DataLayout& layout = function.getDataLayout();
    Accesses accesses;
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
        if (!llvm::isa<llvm::LoadInst, llvm::StoreInst, llvm::MemIntrinsic, llvm::AssumeInst>(instruction)) continue;
        if (instruction.isAtomic() || instruction.isVolatile()) continue;
        Access access{&instruction, objects_accessed_by(instruction)};
        if (const llvm::Value* pointer = llvm::getLoadStorePointerOperand(&instruction)) {
            access.base = llvm::GetPointerBaseWithConstantOffset(pointer, access.start, layout);
            access.end = access.start + layout.getTypeStoreSize(llvm::getLoadStoreType(&instruction));
        }
        accesses[instruction.getParent()].push_back(std::move(access));
    }
    return accesses;
}

/// `between` holds the blocks that may run between the two, and so give their base a new value.
bool may_overlap(const Access& a, const Access& b, const Blocks& between) {
    if (a.base != nullptr && a.base == b.base && (a.end <= b.start || b.end <= a.start)) {
        const auto* base = llvm::dyn_cast<llvm::Instruction>(a.base);
        if (base == nullptr || !between.contains(base->getParent())) return false;
    }
    return llvm::any_of(a.objects, [&](const llvm::Value* object) {
        return is_view(object) ? llvm::any_of(b.objects, is_view) : llvm::is_contained(b.objects, object);
    });
}

/// Whether the thread may come back to what `store` wrote before its turn ends. In a loop marked parallel, LLVM 21
/// forgets even the dependences within an iteration, and merges strided accesses across them.
bool is_revisited(const Access& store, const Accesses& accesses,
                  llvm::function_ref<bool(const llvm::BasicBlock*)> ends_iteration) {
    const llvm::BasicBlock* home = store.instruction->getParent();
    const std::vector<Access>& beside = accesses.at(home);
    for (const Access& other : llvm::drop_begin(beside, &store - beside.data() + 1)) {
        if (may_overlap(store, other, {})) return true;
    }
    Blocks later(llvm::succ_begin(home), llvm::succ_end(home));
    for (std::size_t next = 0; next < later.size(); ++next) {
        const llvm::BasicBlock* block = later[next];
        if (ends_iteration(block)) continue;
        later.insert(llvm::succ_begin(block), llvm::succ_end(block));
    }
    return llvm::any_of(later, [&](const llvm::BasicBlock* block) {
        const auto found = accesses.find(block);
        return found != accesses.end() && !ends_iteration(block) &&
               llvm::any_of(found->second, [&](const Access& other) { return may_overlap(store, other, later); });
    });
}

}  // namespace

llvm::MDNode* mark_parallel_accesses(llvm::Function& function, llvm::function_ref<bool(const llvm::Value*)> is_reused,
                                     llvm::function_ref<bool(const llvm::BasicBlock*)> ends_iteration) {
    llvm::MDNode* group = llvm::MDNode::getDistinct(function.getContext(), {});
    const Accesses accesses = find_plain_accesses(function);
    for (const auto& [block, in_block] : accesses) {
        for (const Access& access : in_block) {
            if (!llvm::all_of(access.objects, is_known_object) || llvm::any_of(access.objects, is_reused)) continue;
            if (access.instruction->mayWriteToMemory() && is_revisited(access, accesses, ends_iteration)) continue;
            // An access that a loop hint of the user's already covers stays in that group too.
            llvm::MDNode* groups = access.instruction->getMetadata(llvm::LLVMContext::MD_access_group);
            access.instruction->setMetadata(llvm::LLVMContext::MD_access_group, llvm::uniteAccessGroups(groups, group));
        }
    }
    return group;
}

}  // namespace lanewise::compiler::cpu
