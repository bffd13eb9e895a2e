#include "compiler/driver/exported_module.hpp"

#include "compiler/driver/toolchain.hpp"
#include "compiler/extract/exports.hpp"
#include "compiler/images.hpp"
#include "compiler/ptx/architectures.hpp"
#include "compiler/targets.hpp"
#include "message/message.hpp"

namespace lanewise::compiler {

namespace {

Result<std::vector<Target>> targets_to_try(const llvm::Module& host, const CommandLine& command) {
    if (!command.architecture.empty()) return std::vector{LW_TRY(ptx::target_for_architecture(command.architecture))};
    return select_targets(every_ptx_target, host.getTargetTriple());
}

Result<std::unique_ptr<llvm::Module>> flatten_exports(llvm::ArrayRef<Export> exports) {
    std::vector<Launch> launches;
    for (const Export& each : exports) launches.push_back(each.launch);
    std::unique_ptr<llvm::Module> flattened = LW_TRY(flatten_kernels(launches));
    for (const Launch& launch : launches) flattened->getFunction(launch.symbol)->addFnAttr(exported_attribute);
    return flattened;
}

/// Parameters of over 4 KiB came with PTX 8.1.
Result<std::uint32_t> version_for_parameters(const ExportedKernel& kernel) {
    std::uint64_t bytes = 0;
    for (const detail::ExportedParameter& parameter : kernel.parameters) {
        bytes = llvm::alignTo(bytes, parameter.alignment) + parameter.bytes;
    }
    if (bytes <= detail::most_cuda_parameter_bytes) return bytes > 4096 ? 81 : 0;
    return failure(ErrorKind::invalid_argument,
                   "cannot export '{}': its parameters take {} bytes, and CUDA allows {}; pass a pointer", kernel.name,
                   bytes, detail::most_cuda_parameter_bytes);
}

/// An error of kind `unsupported` where a kernel cannot exist on that target.
Result<std::vector<Image>> build_exports(const llvm::Module& flattened, llvm::ArrayRef<Export> exports,
                                         const Target& target) {
    std::vector<Image> images;
    for (const Export& each : exports) {
        BuiltKernel built = build_images(flattened, each.launch, target, [&](Kernel kernel, const Target&) {
            kernel.exported = &each.kernel;
            return emit_ptx(std::move(kernel), target, libdevice_path());
        });
        if (built.failed) {
            for (Diagnostic& diagnostic : built.diagnostics) {
                diagnostic.notes.back().message = "the kernel is exported here";
                llvm::errs() << to_string(diagnostic);
            }
            return failure(ErrorKind::invalid_argument, "cannot export '{}'", each.kernel.name);
        }
        if (const std::string& refusal = built.images.front().refusal; !refusal.empty()) {
            return failure(ErrorKind::unsupported, "cannot export '{}' for {}: {}", each.kernel.name, target.name,
                           refusal);
        }
        Image& image = images.emplace_back(std::move(built.images.front().image));
        image.ptx_version = std::max(image.ptx_version, LW_TRY(version_for_parameters(each.kernel)));
    }
    return images;
}

}  // namespace

Result<std::string> export_kernels(llvm::Module& host, const CommandLine& command) {
    const std::vector<Export> exports = LW_TRY(find_exports(host));
    if (exports.empty()) return std::string();
    std::string names;
    for (const Export& each : exports) names += (names.empty() ? "" : ", ") + each.kernel.name;
    const std::unique_ptr<llvm::Module> flattened = LW_TRY(flatten_exports(exports));

    const std::vector<Target> targets = LW_TRY(targets_to_try(host, command));
    for (const Target* target = targets.data();; ++target) {
        Result<std::vector<Image>> images = build_exports(*flattened, exports, *target);
        if (!images && images.error().kind() == ErrorKind::unsupported && target != &targets.back()) continue;
        return text("// lanewise kernel: {}\n{}", names, LW_TRY(join_exported_ptx(LW_TRY(std::move(images)), *target)));
    }
}

Result<std::string> list_exported_images(llvm::Module& host, llvm::ArrayRef<Target> targets) {
    const std::vector<Export> exports = LW_TRY(find_exports(host));
    std::string listing;
    if (exports.empty()) return listing;
    const std::unique_ptr<llvm::Module> flattened = LW_TRY(flatten_exports(exports));
    for (const Export& each : exports) {
        for (const Target& target : targets) {
            Result<std::vector<Image>> images = build_exports(*flattened, each, target);
            if (!images && images.error().kind() == ErrorKind::unsupported && &target != &targets.back()) continue;
            listing += text("// lanewise image: {} {} 0 {}\n{}\n", target.name, each.launch.group_size,
                            each.kernel.name, LW_TRY(join_exported_ptx(LW_TRY(std::move(images)), target)));
        }
    }
    return listing;
}

}  // namespace lanewise::compiler
