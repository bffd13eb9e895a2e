// The PTX back end's passes, in order.

#include "compiler/kernel.hpp"
#include "compiler/lower/divisions.hpp"
#include "compiler/placeholder.hpp"
#include "compiler/ptx/arguments.hpp"
#include "compiler/ptx/assembler_faults.hpp"
#include "compiler/ptx/atomics.hpp"
#include "compiler/ptx/entry.hpp"
#include "compiler/ptx/exported_entry.hpp"
#include "compiler/ptx/globals.hpp"
#include "compiler/ptx/grid_barrier.hpp"
#include "compiler/ptx/libdevice.hpp"
#include "compiler/ptx/lines.hpp"
#include "compiler/ptx/machine.hpp"
#include "compiler/ptx/operations.hpp"
#include "compiler/ptx/optimise.hpp"
#include "compiler/ptx/packed_phis.hpp"
#include "compiler/ptx/read_only_views.hpp"
#include "compiler/ptx/scoped_atomics.hpp"
#include "compiler/ptx/version.hpp"
#include "compiler/ptx/wide_accesses.hpp"
#include "compiler/ptx/wide_numbers.hpp"
#include "compiler/recovery.hpp"
#include "message/message.hpp"

#include <llvm/IR/Verifier.h>
#include <llvm/Linker/Linker.h>

namespace lanewise::compiler {

namespace ptx {

namespace {

/// LLVM's back end takes valid IR for granted, and may silently miscompile any other.
void insist_on_valid(const llvm::Module& module) {
    std::string problems;
    llvm::raw_string_ostream stream(problems);
    if (llvm::verifyModule(module, &stream)) llvm::report_fatal_error(llvm::StringRef(problems));
}

std::string print(llvm::Module& module, const Target& target, std::uint32_t version) {
    insist_on_valid(module);
    return avoid_assembler_faults(declare_target(print_ptx(module, *create_machine(target, version)), target, version));
}

Result<Image> compile(Kernel& kernel, const Target& target, const std::string& libdevice_path) {
    if (kernel.exported != nullptr && !kernel.hidden.arguments.empty()) {
        return failure(ErrorKind::unsupported,
                       "it prints, or uses a Global, a Constant or a grid barrier, and those need Lanewise's runtime");
    }
    llvm::Module& module = *kernel.module;
    const auto machine = create_machine(target, lowest_ptx_version(*kernel.entry, target, false));
    lower_grid_barriers(kernel);
    make_divisions_safe(*kernel.entry);
    retarget(module, *machine);
    widen_loads(*kernel.entry);
    tidy(*kernel.entry, *machine);
    forward_argument_copies(*kernel.entry);

    const LaunchShape shape = kernel.exported != nullptr ? build_exported_entry(kernel) : build_entry(kernel);
    llvm::Function& entry = *kernel.entry;
    const bool overlaps =
        has_dependent_launch(target) && !calls_to(entry, Placeholder::wait_for_previous_launch).empty();
    const ReadOnlyViews read_only = find_read_only_views(entry, overlaps);
    lower_operations(entry, target, shape);
    lower_atomics(entry);
    place_globals(module);
    LW_TRY(link_libdevice(entry, target, libdevice_path));
    optimise(entry, *machine, read_only);

    LW_TRY(refuse_wide_floats(entry));
    split_vectors(entry, *machine);
    hoist_view_addresses(entry);
    widen_loads(entry);
    pack_phis(entry);
    widen_stores(entry);
    inline_wide_conversions(entry);
    const bool is_sized_by_launch =
        (kernel.flags & detail::image_has_dynamic_shared) != 0 && kernel.exported == nullptr;
    const std::uint32_t dynamic_shared_bytes = LW_TRY(allocate_shared_memory(module, is_sized_by_launch));
    const std::uint32_t version = lowest_ptx_version(entry, target, make_grid_constant_if_needed(entry));
    spell_scoped_atomics(entry);
    keep_only_lines(entry);
    if (kernel.exported != nullptr) {
        LW_TRY(finish_exported_entry(kernel, dynamic_shared_bytes));
        return Image{.exported = std::move(kernel.module), .ptx_version = version};
    }
    return Image{
        .ptx = print(module, target, version),
        .sites = std::move(kernel.sites),
        .flags = (overlaps ? detail::image_overlaps_previous : 0) |
                 (target.name.ends_with('a') ? detail::image_exact_architecture : 0),
        .memory_bytes = dynamic_shared_bytes,
        .threads_per_group = shape.threads_per_group,
        .indices_per_group = shape.indices_per_group,
        .ptx_version = version,
        .cluster_size = kernel.cluster_size,
    };
}

}  // namespace

}  // namespace ptx

Result<Image> emit_ptx(Kernel kernel, const Target& target, const std::string& libdevice_path) {
    const std::string name = kernel.entry->getName().str();
    Result<Image> image;
    const std::optional<std::string> problem =
        catch_llvm_errors(kernel.module->getContext(), [&] { image = ptx::compile(kernel, target, libdevice_path); });
    if (!problem) return image;
    // The context still owns the module, and frees it at its own end.
    [[maybe_unused]] const llvm::Module* abandoned = kernel.module.release();
    return failure(ErrorKind::unsupported, "LLVM cannot compile the kernel {} for {}: {}", name, target.name, *problem);
}

Result<std::string> join_exported_ptx(std::vector<Image> images, const Target& target) {
    llvm::Module& joined = *images.front().exported;
    std::uint32_t version = images.front().ptx_version;
    std::string ptx;
    const std::optional<std::string> problem = catch_llvm_errors(joined.getContext(), [&] {
        for (Image& image : llvm::drop_begin(images)) {
            version = std::max(version, image.ptx_version);
            if (llvm::Linker::linkModules(joined, std::move(image.exported)))
                llvm::report_fatal_error("they do not link");
        }
        ptx = ptx::print(joined, target, version);
    });
    if (!problem) return ptx;
    [[maybe_unused]] const llvm::Module* abandoned = images.front().exported.release();
    return failure(ErrorKind::unsupported, "LLVM cannot compile the exported kernels for {}: {}", target.name,
                   *problem);
}

}  // namespace lanewise::compiler
