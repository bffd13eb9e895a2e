#include "compiler/pipeline.hpp"

#include "compiler/analysis/divergence.hpp"
#include "compiler/check/pin_accesses.hpp"
#include "compiler/extract/device_code.hpp"
#include "compiler/extract/reachable.hpp"
#include "compiler/lower/atomic_scopes.hpp"
#include "compiler/lower/checks.hpp"
#include "compiler/lower/device_globals.hpp"
#include "compiler/lower/inline_ptx.hpp"
#include "compiler/lower/maths.hpp"
#include "compiler/placeholder.hpp"
#include "compiler/print/c_output.hpp"
#include "compiler/print/lower_prints.hpp"
#include "compiler/simplify/argument_copies.hpp"
#include "compiler/simplify/collectives.hpp"
#include "compiler/simplify/flatten.hpp"
#include "compiler/simplify/indirect_calls.hpp"
#include "compiler/simplify/specialise.hpp"
#include "compiler/simplify/storage.hpp"
#include "compiler/simplify/throws.hpp"
#include "compiler/verify/verify.hpp"
#include "message/message.hpp"

namespace lanewise::compiler {

namespace {

/// Copies the kernel alone, which also sheds whatever it no longer uses.
std::unique_ptr<llvm::Module> clone_kernel(const llvm::Module& module, llvm::StringRef symbol) {
    return clone_reachable({module.getFunction(symbol)});
}

/// An inlined function's returns meet in one block, where a uniform result looks as divergent as the paths to it.
/// Threading parts them again; it is spared where nothing needs it, since it also copies code.
void untangle_barriers(llvm::Function& entry, Simplifier& simplifier) {
    const llvm::Instruction* condition = nullptr;
    if (find_divergent_barrier(entry, &condition) == nullptr) return;
    simplifier.thread_jumps(entry);
    simplifier.simplify(entry);
}

void unify_returns(llvm::Function& entry) {
    const auto returns = [](const llvm::BasicBlock& block) {
        return llvm::isa<llvm::ReturnInst>(block.getTerminator());
    };
    if (llvm::count_if(entry, returns) == 1) return;
    auto* exit = llvm::BasicBlock::Create(entry.getContext(), "exit");
    for (llvm::BasicBlock& block : llvm::make_filter_range(entry, returns)) {
        block.getTerminator()->eraseFromParent();
        llvm::BranchInst::Create(exit, &block);
    }
    exit->insertInto(&entry);
    llvm::ReturnInst::Create(entry.getContext(), exit);
}

/// Turns what the kernel needs from the runtime into slots at the end of its arguments.
std::vector<Diagnostic> add_hidden_arguments(llvm::Function& entry, const Launch& launch, Kernel& kernel) {
    HiddenArguments& hidden = kernel.hidden;
    hidden.first_slot = llvm::alignTo(launch.argument_bytes, alignof(detail::ViewSlot));
    std::vector<Diagnostic> errors = lower_device_globals(entry, hidden);
    llvm::append_range(errors, lower_prints(entry, hidden));
    if (create_dynamic_shared_array(entry, hidden)) kernel.flags |= detail::image_has_dynamic_shared;
    if (!calls_to(entry, Placeholder::meet_groups).empty()) {
        hidden.arguments.push_back({detail::Supply::grid});
        kernel.flags |= detail::image_is_cooperative;
    }
    kernel.argument_bytes = hidden.arguments.empty() ? launch.argument_bytes : hidden.end();
    entry.addDereferenceableParamAttr(0, kernel.argument_bytes);
    if (kernel.argument_bytes <= detail::max_argument_bytes) return errors;
    errors.push_back({.location = launch.location,
                      .message = text("this kernel's arguments take {} bytes, and the limit is {}",
                                      kernel.argument_bytes, detail::max_argument_bytes),
                      .help = "each Global or Constant counts for 16 bytes, as do printing, dynamic shared memory "
                              "and grid barriers; put larger data in a buffer"});
    return errors;
}

}  // namespace

Result<std::unique_ptr<llvm::Module>> flatten_kernels(llvm::ArrayRef<Launch> launches) {
    std::unique_ptr<llvm::Module> module = extract_device_code(launches);
    LW_TRY(lower_inline_ptx(*module));
    adopt_c_output(*module);
    define_library_functions(*module);
    mark_convergent_functions(*module);

    Simplifier simplifier;
    for (llvm::Function& function : *module) {
        if (!function.isDeclaration()) simplifier.promote_locals(function);
    }
    apply_atomic_scopes(*module);
    replace_throws(*module);
    for (llvm::Function& function : *module) {
        if (!function.isDeclaration() && function.isConvergent()) simplifier.thread_jumps(function);
    }
    flatten(*module, simplifier);

    std::vector<const llvm::Function*> entries;
    for (const Launch& launch : launches) entries.push_back(module->getFunction(launch.symbol));
    return clone_reachable(entries);
}

std::unique_ptr<llvm::Module> isolate_kernel(const llvm::Module& flattened, const Launch& launch) {
    std::unique_ptr<llvm::Module> module = clone_kernel(flattened, launch.symbol);
    Simplifier simplifier;
    if (!resolve_indirect_calls(*module->getFunction(launch.symbol), simplifier)) return module;
    flatten(*module, simplifier);
    return clone_kernel(*module, launch.symbol);
}

Variant specialise_kernel(const llvm::Module& isolated, const Launch& launch, std::uint32_t features,
                          Accesses accesses) {
    const std::unique_ptr<llvm::Module> module = clone_kernel(isolated, launch.symbol);
    llvm::Function& entry = *module->getFunction(launch.symbol);
    Simplifier simplifier;
    fold_target_queries(*module, features);
    simplifier.simplify_finally(entry);
    if (read_arguments_in_place(entry)) simplifier.simplify(entry);
    if (accesses == Accesses::pinned) check::pin_accesses(entry);
    Declarations declarations = take_declarations(entry);
    Variant variant{.only = std::move(declarations.only)};
    Kernel& kernel = variant.kernel;
    variant.errors = add_hidden_arguments(entry, launch, kernel);
    if (!variant.errors.empty()) return variant;
    if (!kernel.hidden.arguments.empty()) simplifier.simplify(entry);
    create_shared_arrays(entry);
    untangle_barriers(entry, simplifier);

    variant.errors = verify(entry);
    if (!variant.errors.empty()) return variant;
    number_host_globals(*module);
    unify_returns(entry);
    kernel.sites = lower_checks(entry);
    kernel.module = clone_kernel(*module, launch.symbol);
    kernel.entry = kernel.module->getFunction(launch.symbol);
    kernel.argument_alignment = launch.argument_alignment;
    kernel.group_size = launch.group_size;
    kernel.resident_groups = declarations.resident_groups;
    kernel.cluster_size = declarations.cluster_size;
    return variant;
}

Kernel copy_of(const Kernel& kernel) {
    std::unique_ptr<llvm::Module> module = clone_reachable({kernel.entry});
    llvm::Function* entry = module->getFunction(kernel.entry->getName());
    return {std::move(module),     entry,
            kernel.argument_bytes, kernel.argument_alignment,
            kernel.group_size,     kernel.resident_groups,
            kernel.sites,          kernel.exported,
            kernel.hidden,         kernel.flags,
            kernel.cluster_size};
}

}  // namespace lanewise::compiler
