// The `check` back end: one thread's code as it stands, with a call of the device before all that it does to memory.

#include "compiler/check/emit_check.hpp"

#include "compiler/check/accesses.hpp"
#include "compiler/check/operations.hpp"
#include "compiler/check/waiting_loops.hpp"
#include "compiler/cpu/arithmetic.hpp"
#include "compiler/cpu/host_services.hpp"
#include "compiler/cpu/processor.hpp"
#include "compiler/location.hpp"
#include "compiler/lower/atomic_scopes.hpp"
#include "compiler/lower/divisions.hpp"
#include "compiler/placeholder.hpp"
#include "message/message.hpp"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace lanewise::compiler {

namespace {

/// Gives the entry the type of interface::Image::entry. It is never optimised: it is quick to build, and a promise that
/// the kernel breaks leads to no wild code.
void redeclare_entry(Kernel& kernel) {
    llvm::IRBuilder<> builder(kernel.module->getContext());
    auto* type = llvm::FunctionType::get(builder.getInt32Ty(), {builder.getPtrTy(), builder.getPtrTy()}, false);
    auto* function = llvm::Function::Create(type, llvm::GlobalValue::InternalLinkage,
                                            kernel.entry->getName() + ".check.thread", *kernel.module);
    function->setDoesNotThrow();
    function->addFnAttr(llvm::Attribute::NoInline);
    function->addFnAttr(llvm::Attribute::OptimizeNone);
    function->splice(function->end(), kernel.entry);
    kernel.entry->getArg(0)->replaceAllUsesWith(function->getArg(0));
    std::exchange(kernel.entry, function)->eraseFromParent();
}

void drop_promises(llvm::Function& entry) {
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(entry))) {
        instruction.dropPoisonGeneratingAnnotations();
        instruction.setMetadata(llvm::LLVMContext::MD_alias_scope, nullptr);
        instruction.setMetadata(llvm::LLVMContext::MD_noalias, nullptr);
        const auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
        if (intrinsic != nullptr && intrinsic->isAssumeLikeIntrinsic() && intrinsic->use_empty()) {
            instruction.eraseFromParent();
        }
    }
}

/// Returns the thread's fault site, and has a thread that gets where it promised not to end there with a fault.
void return_faults(Kernel& kernel) {
    llvm::IRBuilder<> builder(kernel.module->getContext());
    llvm::Value* reported = builder.getInt32(0);
    for (llvm::CallInst* report : calls_to(*kernel.entry, Placeholder::report)) {
        reported = report->getArgOperand(0);
        report->eraseFromParent();
    }
    for (llvm::BasicBlock& block : *kernel.entry) {
        llvm::Instruction* end = block.getTerminator();
        llvm::Value* site = reported;
        if (llvm::isa<llvm::UnreachableInst>(end)) {
            kernel.sites.push_back({user_location(*end), "a thread got to code that is declared unreachable"});
            site = builder.getInt32(kernel.sites.size());
        } else if (!llvm::isa<llvm::ReturnInst>(end)) {
            continue;
        }
        llvm::ReplaceInstWithInst(end, llvm::ReturnInst::Create(builder.getContext(), site));
    }
}

/// With no array of its own and no recursion, a frame holds only values that did not fit in registers.
std::uint64_t most_stack_bytes(const llvm::Function& entry) {
    constexpr std::uint64_t slot_bytes = 16;
    std::uint64_t bytes = 0;
    for (const llvm::Instruction& instruction : llvm::instructions(entry)) {
        if (!instruction.getType()->isSized()) continue;
        const std::uint64_t own = entry.getDataLayout().getTypeAllocSize(instruction.getType());
        // A vector may be taken apart in temporaries.
        bytes += own > slot_bytes ? 4 * own : slot_bytes;
    }
    return bytes;
}

void define_image(Kernel& kernel, const std::string& name, check::Objects& objects, llvm::Constant* table) {
    static_assert(check::interface::interface_version == 1 && sizeof(check::interface::Image) == 48);
    llvm::IRBuilder<> builder(kernel.module->getContext());
    const auto define = [&](llvm::Constant* value, const llvm::Twine& symbol) {
        return new llvm::GlobalVariable(*kernel.module, value->getType(), true, llvm::GlobalValue::InternalLinkage,
                                        value, symbol);
    };
    define(llvm::ConstantStruct::getAnon({
               builder.getInt32(check::interface::interface_version),
               builder.getInt32(table->getType()->getArrayNumElements()),
               define(table, name + ".objects"),
               kernel.entry,
               builder.getInt64(objects.shared_bytes),
               builder.getInt64(objects.local_bytes),
               builder.getInt64(most_stack_bytes(*kernel.entry)),
           }),
           name);
}

}  // namespace

Result<Image> emit_check(Kernel kernel, const Target& target) {
    const std::string name = text("{}.{}", kernel.entry->getName().str(), target.name);
    llvm::EliminateUnreachableBlocks(*kernel.entry);
    LW_TRY(cpu::check_instructions(*kernel.entry, target));
    redeclare_entry(kernel);
    llvm::Function& entry = *kernel.entry;
    cpu::select_processor(entry, target);
    drop_promises(entry);
    return_faults(kernel);

    check::DeviceCalls device(*entry.getArg(1), kernel.sites);
    check::Objects objects(entry, kernel.argument_bytes);
    const auto own_instructions = llvm::to_vector(llvm::make_pointer_range(llvm::instructions(entry)));
    check::watch_waiting_loops(entry, device);
    LW_TRY(check::watch_accesses(own_instructions, objects, device));
    check::lower_operations(entry, device);
    llvm::Constant* table = objects.place(device);

    drop_atomic_scopes(entry);
    cpu::lower_clocks(entry);
    make_divisions_safe(entry);
    if (!cpu::converts_halves(*kernel.module, target)) cpu::expand_half_conversions(entry);
    define_image(kernel, name, objects, table);
    const std::uint64_t memory_bytes = objects.shared_bytes + objects.local_bytes * std::max(kernel.group_size, 1U);
    return Image{.cpu = std::move(kernel.module),
                 .sites = std::move(kernel.sites),
                 .memory_bytes = static_cast<std::uint32_t>(std::min<std::uint64_t>(memory_bytes, UINT32_MAX))};
}

}  // namespace lanewise::compiler
