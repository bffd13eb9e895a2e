#include "compiler/cpu/prologue.hpp"

#include "compiler/placeholder.hpp"

#include <lanewise/detail/abi.hpp>

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

namespace lanewise::compiler::cpu {

namespace {

void load_launch_values(llvm::Function& entry) {
    for (llvm::CallInst* view : calls_to(entry, Placeholder::view)) {
        static_assert(offsetof(detail::ViewSlot, address) == 0);
        view->replaceAllUsesWith(llvm::IRBuilder<>(view).CreateLoad(view->getType(), view->getArgOperand(0), "view"));
        view->eraseFromParent();
    }
    for (llvm::CallInst* count : calls_to(entry, Placeholder::group_count)) {
        llvm::IRBuilder<> builder(count);
        llvm::Value* address = builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), entry.getArg(0),
                                                                  offsetof(detail::LaunchHeader, count));
        count->replaceAllUsesWith(builder.CreateLoad(count->getType(), address, "count"));
        count->eraseFromParent();
    }
}

}  // namespace

void open_prologue(llvm::Function& entry, std::uint32_t argument_bytes) {
    load_launch_values(entry);
    llvm::BasicBlock& prologue = entry.getEntryBlock();
    prologue.splitBasicBlock(prologue.begin(), "thread");
    llvm::IRBuilder<> builder(prologue.getTerminator());

    const llvm::DataLayout& layout = entry.getDataLayout();
    llvm::DenseMap<std::pair<std::uint64_t, llvm::Type*>, llvm::Value*> fields;
    for (llvm::BasicBlock& block : llvm::drop_begin(entry)) {
        for (llvm::Instruction& instruction : llvm::make_early_inc_range(block)) {
            if (llvm::isa<llvm::AllocaInst>(instruction)) instruction.moveBefore(prologue.begin());
            auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
            if (load == nullptr || !load->isSimple()) continue;
            llvm::APInt place(layout.getIndexTypeSizeInBits(load->getPointerOperandType()), 0);
            const llvm::Value* base = load->getPointerOperand()->stripAndAccumulateConstantOffsets(layout, place, true);
            const std::uint64_t offset = place.getLimitedValue(argument_bytes);
            if (base != entry.getArg(0) || offset + layout.getTypeStoreSize(load->getType()) > argument_bytes) continue;
            llvm::Value*& field = fields[{offset, load->getType()}];
            if (field == nullptr) {
                llvm::Value* address = builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), entry.getArg(0), offset);
                field = builder.CreateAlignedLoad(load->getType(), address, llvm::Align(1), load->getName());
            }
            load->replaceAllUsesWith(field);
            load->eraseFromParent();
        }
    }
}

}  // namespace lanewise::compiler::cpu
