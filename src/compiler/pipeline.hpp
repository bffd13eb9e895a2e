#pragma once
// The compiler's front half: from a host module to kernels that a back end takes.

#include "compiler/diagnostic.hpp"
#include "compiler/extract/launches.hpp"
#include "compiler/kernel.hpp"

#include <expected>
#include <memory>
#include <vector>

namespace lanewise::compiler {

/// The code of all of a file's kernels, flattened together so that what they share is done once.
/// Target queries are still open.
Result<std::unique_ptr<llvm::Module>> flatten_kernels(llvm::ArrayRef<Launch> launches);

/// One kernel out of that module, with its calls through pointers resolved.
std::unique_ptr<llvm::Module> isolate_kernel(const llvm::Module& flattened, const Launch& launch);

/// A kernel for all the targets that give its queries the same answers.
struct Variant {
    Kernel kernel;                    ///< Fit for a back end if there are no errors.
    std::vector<std::uint32_t> only;  ///< From target::only: a target needs one of the features in each.
    std::vector<Diagnostic> errors;
};

/// Whether optimisation may go on to merge, drop and speculate accesses to memory. The `check` target needs them
/// pinned.
enum class Accesses : std::uint8_t { free, pinned };

Variant specialise_kernel(const llvm::Module& isolated, const Launch& launch, std::uint32_t features,
                          Accesses accesses = Accesses::free);

/// A back end consumes its kernel, so each gets a copy.
Kernel copy_of(const Kernel& kernel);

}  // namespace lanewise::compiler
