// The WGSL back end's passes, in order.

#include "compiler/lower/divisions.hpp"
#include "compiler/lower/recursion.hpp"
#include "compiler/ptx/arguments.hpp"
#include "compiler/recovery.hpp"
#include "compiler/wgsl/constant_offsets.hpp"
#include "compiler/wgsl/control/storage_barriers.hpp"
#include "compiler/wgsl/control/structure.hpp"
#include "compiler/wgsl/control/uniformity.hpp"
#include "compiler/wgsl/element_copies.hpp"
#include "compiler/wgsl/late_unpacking.hpp"
#include "compiler/wgsl/launch.hpp"
#include "compiler/wgsl/passes.hpp"
#include "compiler/wgsl/print/print_kernel.hpp"
#include "compiler/wgsl/speculate_loads.hpp"
#include "compiler/wgsl/words.hpp"
#include "message/message.hpp"

namespace lanewise::compiler {

namespace wgsl {

namespace {

Result<Image> compile(Kernel& kernel) {
    LW_TRY(remove_foreign_operations(*kernel.entry));
    shorten_stacks_for_wgsl(*kernel.entry);
    make_divisions_safe(*kernel.entry);
    retarget(kernel);
    expand_element_copies(*kernel.entry);
    tidy(*kernel.entry);
    ptx::forward_argument_copies(*kernel.entry);
    const LaunchShape shape = build_entry(kernel);
    llvm::Function& entry = *kernel.entry;
    optimise(entry);

    const std::vector<Root> roots = LW_TRY(lower_memory(kernel));
    hoist_arguments(entry, roots);
    tidy(entry);
    LW_TRY(lower_numbers(kernel));
    unpack_late(entry, roots);
    tidy_words(entry);
    speculate_checked_loads(entry, roots);
    sink_constant_offsets(entry);

    mark_storage_barriers(entry, roots);
    normalise_control_flow(entry);
    const Structure structure = LW_TRY(structure_control_flow(entry, roots));
    Printed printed = LW_TRY(print_kernel(kernel, structure, roots, shape.threads_per_group));
    return Image{
        .wgsl = std::move(printed.text),
        .sites = std::move(kernel.sites),
        .memory_bytes = printed.workgroup_bytes,
        .threads_per_group = shape.threads_per_group,
        .indices_per_group = shape.indices_per_group,
    };
}

}  // namespace

}  // namespace wgsl

Result<Image> emit_wgsl(Kernel kernel) {
    const std::string name = kernel.entry->getName().str();
    Result<Image> image;
    const std::optional<std::string> problem =
        catch_llvm_errors(kernel.module->getContext(), [&] { image = wgsl::compile(kernel); });
    if (!problem) return image;
    // The context still owns the module, and frees it at its own end.
    [[maybe_unused]] const llvm::Module* abandoned = kernel.module.release();
    return failure(ErrorKind::unsupported, "a bug in lanewise-cc stopped the kernel {} on its way to WGSL: {}", name,
                   *problem);
}

}  // namespace lanewise::compiler
