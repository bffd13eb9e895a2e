#pragma once

#include "compiler/extract/launches.hpp"
#include "compiler/kernel.hpp"

namespace lanewise::compiler {

/// A kernel that LW_EXPORT_KERNEL names. It passes through the front half as a launch does.
struct Export {
    Launch launch;
    ExportedKernel kernel;
};

/// Needs: a module as Clang emits it, with line tables. The exports come in the order of their lines.
Result<std::vector<Export>> find_exports(llvm::Module& host);

}  // namespace lanewise::compiler
