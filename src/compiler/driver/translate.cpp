#include "compiler/driver/translate.hpp"

#include "compiler/check/emit_check.hpp"
#include "compiler/driver/exported_module.hpp"
#include "compiler/driver/toolchain.hpp"
#include "compiler/embed/embed.hpp"
#include "compiler/images.hpp"
#include "compiler/ptx/architectures.hpp"
#include "compiler/targets.hpp"
#include "message/message.hpp"
#include "wgsl_interface/bindings.hpp"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Verifier.h>

namespace lanewise::compiler {

namespace {

Result<Image> emit_image(Kernel kernel, const Target& target) {
    if (target.kind == detail::ImageKind::cpu) return emit_cpu(std::move(kernel), target);
    if (target.kind == detail::ImageKind::check) return emit_check(std::move(kernel), target);
    if (target.kind == detail::ImageKind::wgsl) return emit_wgsl(std::move(kernel));
    return emit_ptx(std::move(kernel), target, libdevice_path());
}

/// Stands in for a back end, and gives the IR that it would get as the image's text.
Result<Image> print_kernel(Kernel kernel, const Target& /*target*/) {
    llvm::StripDebugInfo(*kernel.module);
    Image image;
    llvm::raw_string_ostream(image.ptx) << *kernel.module;
    return image;
}

/// Goes on after an error, so that one run reports every kernel's.
Result<std::vector<BuiltKernel>> build_kernels(llvm::ArrayRef<Launch> launches, llvm::ArrayRef<Target> targets,
                                               const BackEnd& back_end) {
    std::vector<BuiltKernel> kernels;
    if (launches.empty()) return kernels;
    const std::unique_ptr<llvm::Module> flattened = LW_TRY(flatten_kernels(launches));
    for (const Launch& launch : launches) {
        kernels.push_back(build_images(*flattened, launch, targets, back_end));
        for (const Diagnostic& diagnostic : kernels.back().diagnostics) llvm::errs() << to_string(diagnostic);
    }
    const auto failures = llvm::count_if(kernels, [](const BuiltKernel& kernel) { return kernel.failed; });
    if (failures == 0) return kernels;
    return failure(ErrorKind::invalid_argument, "{} {} of {} cannot be built", failures,
                   failures == 1 ? "kernel" : "kernels", flattened->getSourceFileName());
}

/// Clang must optimise the CPU images, so at -O0 the host's functions opt out one by one.
void keep_unoptimised(llvm::Module& host) {
    for (llvm::Function& function : host) {
        if (function.isDeclaration() || function.hasFnAttribute(llvm::Attribute::AlwaysInline)) continue;
        function.removeFnAttr(llvm::Attribute::OptimizeForSize);
        function.removeFnAttr(llvm::Attribute::MinSize);
        function.addFnAttr(llvm::Attribute::NoInline);
        function.addFnAttr(llvm::Attribute::OptimizeNone);
    }
}

bool is_ptx(const Target& target) { return target.kind == detail::ImageKind::ptx; }

Result<std::vector<Target>> targets_to_embed(const llvm::Module& host, const CommandLine& command) {
    std::vector<Target> targets = LW_TRY(select_targets(command.targets, host.getTargetTriple()));
    const Result<void> libdevice = llvm::any_of(targets, is_ptx) ? check_libdevice() : Result<void>();
    if (libdevice) return targets;
    if (command.targets.contains("sm_")) return std::unexpected(libdevice.error());
    llvm::errs() << "lanewise-cc: warning: no kernel is built for CUDA: " << libdevice.error().message() << '\n';
    std::erase_if(targets, is_ptx);
    return targets;
}

Result<std::vector<Target>> targets_to_list(const llvm::Module& host, const CommandLine& command) {
    const bool is_wgsl = command.stage == Stage::wgsl;
    std::string names = command.architecture;
    if (names.empty()) names = is_wgsl ? "wgsl" : command.targets;
    if (names.empty() && command.stage != Stage::ir) names = every_ptx_target;
    const bool is_architecture = command.architecture.starts_with("sm_") && !names.contains(',');
    std::vector<Target> targets = is_architecture ? std::vector{LW_TRY(ptx::target_for_architecture(names))}
                                                  : LW_TRY(select_targets(names, host.getTargetTriple()));
    const detail::ImageKind kind = is_wgsl ? detail::ImageKind::wgsl : detail::ImageKind::ptx;
    if (command.stage != Stage::ir) std::erase_if(targets, [&](const Target& target) { return target.kind != kind; });
    if (targets.empty()) return failure(ErrorKind::invalid_argument, "'{}' names no target with that stage", names);
    if (command.stage != Stage::ir && !is_wgsl) LW_TRY(check_libdevice());
    return targets;
}

/// WGSL is shown as a whole module, for a launch whose views are of different buffers.
Result<std::string> text_of(const Image& image) {
    if (image.wgsl.empty()) return image.ptx;
    return wgsl_interface::whole_module(image.wgsl, wgsl_interface::Dialect::standard);
}

/// For each target, the image that such a GPU would load, under a line that gives what its PTX does not say.
std::string list_ptx_images(const Launch& launch, const BuiltKernel& kernel, llvm::ArrayRef<Target> targets) {
    std::string listing;
    const TargetImage* serving = nullptr;
    for (const Target& target : targets) {
        const auto own =
            llvm::find_if(kernel.images, [&](const TargetImage& built) { return built.target.name == target.name; });
        if (own != kernel.images.end() && own->refusal.empty()) {
            serving = &*own;
        } else if (serving == nullptr || target.name.ends_with('a')) {
            continue;
        }
        listing += text("// lanewise image: {} {} {} {}\n{}\n", target.name, serving->image.threads_per_group,
                        serving->image.memory_bytes, launch.name, serving->image.ptx);
    }
    return listing;
}

}  // namespace

Result<void> embed_kernels(llvm::Module& host, const CommandLine& command) {
    const std::vector<Target> targets = LW_TRY(targets_to_embed(host, command));
    const std::vector<Launch> launches = LW_TRY(find_launches(host));
    std::vector<BuiltKernel> kernels = LW_TRY(build_kernels(launches, targets, emit_image));

    if (!command.has_debug_info) llvm::StripDebugInfo(host);
    if (!command.optimises) keep_unoptimised(host);
    Embedder embedder(host);
    for (auto [launch, kernel] : llvm::zip_equal(launches, kernels))
        LW_TRY(embedder.embed(launch, std::move(kernel.images)));

    std::string flaws;
    if (llvm::raw_string_ostream stream(flaws); llvm::verifyModule(host, &stream)) {
        return failure(ErrorKind::invalid_argument, "a bug in lanewise-cc left invalid code for {}:\n{}",
                       host.getSourceFileName(), flaws);
    }
    return {};
}

Result<std::string> list_kernels(llvm::Module& host, const CommandLine& command) {
    const bool is_ir = command.stage == Stage::ir;
    const std::vector<Target> targets = LW_TRY(targets_to_list(host, command));
    const std::vector<Launch> launches = LW_TRY(find_launches(host));
    if (std::string exported = command.stage == Stage::ptx ? LW_TRY(export_kernels(host, command)) : "";
        !exported.empty()) {
        for (const Launch& launch : launches) {
            llvm::errs() << text("{}: note: '{}' is left out, so that the exported kernels stand alone\n",
                                 to_string(launch.location), launch.name);
        }
        return exported;
    }
    const std::vector<BuiltKernel> kernels =
        LW_TRY(build_kernels(launches, targets, is_ir ? print_kernel : emit_image));

    std::string listing = command.stage == Stage::ptx_images ? LW_TRY(list_exported_images(host, targets)) : "";
    for (const auto [launch, kernel] : llvm::zip_equal(launches, kernels)) {
        const auto lowest =
            llvm::find_if(kernel.images, [](const TargetImage& built) { return built.refusal.empty(); });
        if (lowest == kernel.images.end()) {
            llvm::errs() << text("{}: note: '{}' is left out: {}\n", to_string(launch.location), launch.name,
                                 kernel.images.front().refusal);
        } else if (command.stage == Stage::ptx_images) {
            listing += list_ptx_images(launch, kernel, targets);
        } else {
            listing +=
                text("{} lanewise kernel: {}\n{}\n", is_ir ? ";" : "//", launch.name, LW_TRY(text_of(lowest->image)));
        }
    }
    return listing;
}

}  // namespace lanewise::compiler
