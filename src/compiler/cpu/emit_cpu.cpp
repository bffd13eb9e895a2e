// The CPU back end: a kernel becomes loops over its threads, which the host's optimiser then vectorises.

#include "compiler/cpu/arithmetic.hpp"
#include "compiler/cpu/entry_point.hpp"
#include "compiler/cpu/groups.hpp"
#include "compiler/cpu/host_services.hpp"
#include "compiler/cpu/index_checks.hpp"
#include "compiler/cpu/processor.hpp"
#include "compiler/cpu/prologue.hpp"
#include "compiler/cpu/scratch.hpp"
#include "compiler/cpu/unroll.hpp"
#include "compiler/cpu/wrapping_indices.hpp"
#include "compiler/kernel.hpp"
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

/// Every worker thread has scratch memory of its own.
constexpr std::uint64_t most_scratch_bytes = std::uint64_t{1} << 30;

/// Removes what speaks of one thread among others that run beside it, and would mislead or hinder in a loop over them.
void drop_gpu_notions(llvm::Function& entry) {
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(entry))) {
        instruction.setMetadata(llvm::LLVMContext::MD_alias_scope, nullptr);
        instruction.setMetadata(llvm::LLVMContext::MD_noalias, nullptr);
        auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
        if (call == nullptr) continue;
        call->setNotConvergent();
        if (llvm::Function* callee = call->getCalledFunction()) callee->setNotConvergent();
        const std::optional<Placeholder> placeholder = placeholder_of(*call);
        if (placeholder == Placeholder::wait_for_previous_launch || placeholder == Placeholder::allow_next_launch ||
            llvm::isa<llvm::NoAliasScopeDeclInst>(call)) {
            call->eraseFromParent();
        }
    }
}

void drop_unused_declarations(llvm::Module& module) {
    for (llvm::Function& function : llvm::make_early_inc_range(module)) {
        if (function.isDeclaration() && function.use_empty()) function.eraseFromParent();
    }
}

}  // namespace

Result<Image> emit_cpu(Kernel kernel, const Target& target) {
    llvm::Function& thread = *kernel.entry;
    llvm::EliminateUnreachableBlocks(thread);
    LW_TRY(cpu::check_instructions(thread, target));
    make_divisions_safe(thread);
    if (kernel.group_size > 1) cpu::unroll_before_splitting(thread, kernel.group_size);
    const cpu::CollectiveSites collective_sites = cpu::add_collective_sites(kernel);
    llvm::StripDebugInfo(*kernel.module);

    drop_gpu_notions(thread);
    drop_atomic_scopes(thread);
    if (kernel.group_size != 1) cpu::mark_wrapping_indices(thread);
    if (!cpu::converts_halves(*kernel.module, target)) cpu::expand_half_conversions(thread);
    cpu::open_prologue(thread, kernel.argument_bytes);
    // A launch over indices is a launch in groups of one.
    llvm::MDNode* parallel_accesses = cpu::run_whole_group(thread, std::max(kernel.group_size, 1U), collective_sites);
    cpu::hide_wrapping_indices(thread);
    cpu::simplify_shared_atomics(thread);
    cpu::lower_clocks(thread);
    cpu::lower_grid_barriers(kernel);

    llvm::PHINode& index = cpu::make_entry_point(kernel, target, parallel_accesses);
    llvm::Function& entry = *kernel.entry;
    cpu::select_processor(entry, target);
    const std::uint64_t scratch_bytes = cpu::place_in_scratch(entry, *entry.getArg(3));
    if (scratch_bytes > most_scratch_bytes) {
        return failure(ErrorKind::unsupported,
                       "a group's shared and local arrays take {} MiB, and the limit on the CPU is {} MiB; "
                       "keep them in a buffer",
                       scratch_bytes >> 20, most_scratch_bytes >> 20);
    }
    cpu::hoist_index_checks(index);
    drop_unused_declarations(*kernel.module);
    return Image{.cpu = std::move(kernel.module),
                 .sites = std::move(kernel.sites),
                 .memory_bytes = static_cast<std::uint32_t>(scratch_bytes)};
}

}  // namespace lanewise::compiler
