#pragma once

#include "compiler/extract/launches.hpp"

#include <memory>

namespace lanewise::compiler {

/// Calls of these bodiless functions mark what a kernel cannot hold. They are an error only if they survive.
inline constexpr llvm::StringRef catch_marker = "lanewise.catch";
inline constexpr llvm::StringRef host_assembly_marker = "lanewise.host_assembly";

/// Copies the launches' code into a module of its own, each entry under its launch's symbol.
/// Guarantees: placeholders are declarations; nothing is left of unwinding, instrumentation, type-based aliasing,
/// the host's processor features, or promises that a faulting kernel could break.
std::unique_ptr<llvm::Module> extract_device_code(llvm::ArrayRef<Launch> launches);

}  // namespace lanewise::compiler
