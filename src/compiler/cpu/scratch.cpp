#include "compiler/cpu/scratch.hpp"

#include "compiler/cpu/memory_objects.hpp"
#include "compiler/kernel.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

namespace lanewise::compiler::cpu {

namespace {

/// What stays on the stack is better placed there: LLVM can tell allocas apart, and keep them in registers.
constexpr std::uint64_t stack_bytes = 64 * 1024;
/// The alignment that detail::CpuEntry promises, and a cache line.
constexpr llvm::Align scratch_alignment = llvm::Align::Constant<64>();

class Scratch {
public:
    Scratch(llvm::Function& function, llvm::Value& start)
        : builder_(function.getEntryBlock().getTerminator()), start_(&start) {}

    llvm::Value* take(std::uint64_t bytes, llvm::Align alignment) {
        used_ = llvm::alignTo(used_, scratch_alignment);
        llvm::Value* address = builder_.CreateConstInBoundsGEP1_64(builder_.getInt8Ty(), start_, used_);
        used_ += bytes;
        if (alignment <= scratch_alignment) return address;
        used_ += alignment.value();
        llvm::Value* number = builder_.CreatePtrToInt(address, builder_.getInt64Ty());
        return builder_.CreateInBoundsPtrAdd(address,
                                             builder_.CreateAnd(builder_.CreateNeg(number), alignment.value() - 1));
    }

    [[nodiscard]] std::uint64_t used() const { return used_; }

private:
    llvm::IRBuilder<> builder_;
    llvm::Value* start_;
    std::uint64_t used_ = 0;
};

std::uint64_t size_of(const llvm::AllocaInst* local) { return *local->getAllocationSize(local->getDataLayout()); }

void place_shared_array(llvm::GlobalVariable& array, Scratch& scratch) {
    llvm::convertUsersOfConstantsToInstructions({&array});
    array.removeDeadConstantUsers();
    if (!array.use_empty()) {
        const std::uint64_t bytes = array.getDataLayout().getTypeAllocSize(array.getValueType());
        array.replaceAllUsesWith(scratch.take(bytes, array.getAlign().valueOrOne()));
    }
    array.eraseFromParent();
}

void place_large_allocas(llvm::Function& function, Scratch& scratch) {
    std::vector<llvm::AllocaInst*> locals;
    for (llvm::Instruction& instruction : function.getEntryBlock()) {
        if (auto* local = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) locals.push_back(local);
    }
    llvm::stable_sort(locals, [](const auto* a, const auto* b) { return size_of(a) < size_of(b); });
    std::uint64_t total = 0;
    bool is_any_moved = false;
    for (llvm::AllocaInst* local : locals) {
        total += size_of(local);
        if (total <= stack_bytes) continue;
        local->replaceAllUsesWith(scratch.take(size_of(local), local->getAlign()));
        local->eraseFromParent();
        is_any_moved = true;
    }
    if (!is_any_moved) return;
    // Only an alloca can have its lifetime marked.
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
        if (instruction.isLifetimeStartOrEnd()) instruction.eraseFromParent();
    }
}

}  // namespace

void simplify_shared_atomics(llvm::Function& function) {
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
        if (!instruction.isAtomic() || !llvm::all_of(objects_accessed_by(instruction), is_shared_array)) continue;
        if (auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction)) {
            llvm::lowerAtomicRMWInst(update);
        } else if (auto* exchange = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&instruction)) {
            llvm::lowerAtomicCmpXchgInst(exchange);
        }
    }
}

std::uint64_t place_in_scratch(llvm::Function& function, llvm::Value& start) {
    Scratch scratch(function, start);
    llvm::GlobalVariable* last = function.getParent()->getNamedGlobal(dynamic_shared_name);
    for (llvm::GlobalVariable& array : llvm::make_early_inc_range(function.getParent()->globals())) {
        if (is_shared_array(&array) && &array != last) place_shared_array(array, scratch);
    }
    place_large_allocas(function, scratch);
    if (last != nullptr) place_shared_array(*last, scratch);
    return scratch.used();
}

}  // namespace lanewise::compiler::cpu
