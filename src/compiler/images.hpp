#pragma once
// Decides which images a kernel gets, and has the back ends build them.

#include "compiler/pipeline.hpp"

#include <functional>

namespace lanewise::compiler {

struct TargetImage {
    Target target;
    Image image;
    std::string refusal;  ///< Why the kernel cannot exist there; empty if it does.
};

struct BuiltKernel {
    std::vector<TargetImage> images;
    std::vector<Diagnostic> diagnostics;
    bool failed = false;  ///< One of the diagnostics is an error.
};

using BackEnd = std::function<Result<Image>(Kernel, const Target&)>;

/// Builds one kernel of the module from flatten_kernels. A PTX target is left out where the one below it serves.
BuiltKernel build_images(const llvm::Module& flattened, const Launch& launch, llvm::ArrayRef<Target> targets,
                         const BackEnd& back_end);

}  // namespace lanewise::compiler
